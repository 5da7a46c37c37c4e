"""The satchel process, and the JSON lines exchanged with it."""

from __future__ import annotations

import contextlib
import itertools
import json
import logging
import os
import queue
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO, Any

log = logging.getLogger(__name__)

HANDSHAKE_TIMEOUT = 10.0
# A program that hangs at its start is left alone this long, or every call would wait for it.
HUNG_PAUSE = 300.0
POLL_INTERVAL = 0.1
REINSTALL = "have the user install satchel, run `satchel install hermes` and restart Hermes"


class Refusal(ValueError):
    """Why a request got no result. unavailable means that satchel cannot run at all."""

    def __init__(self, problem: str, fix: str, *, unavailable: bool = False) -> None:
        super().__init__(f"{problem}; {fix}")
        self.problem = problem
        self.fix = fix
        self.unavailable = unavailable


class Child:
    """Keeps one satchel process running for as long as it is needed. Thread-safe."""

    def __init__(self, program: str | None, hello: dict[str, Any], version: str) -> None:
        self._program = program
        self._hello = hello
        self._version = version
        self._lock = threading.Lock()
        self._connection: _Connection | None = None
        self._warned = False
        self._hung_until = 0.0
        self.mismatch = ""  # set once a program of another release has answered

    def request(
        self,
        method: str,
        params: dict[str, Any],
        *,
        timeout: float | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Any:
        """Return the result of one request, or raise Refusal."""
        return self._connect().request(method, params, timeout, cancelled)

    def notify(self, method: str, params: dict[str, Any]) -> None:
        """Tell the process something, if there is one, without waiting."""
        if connection := self._connection:
            connection.send({"method": method, "params": params})

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _connect(self) -> _Connection:
        with self._lock:
            if not (self._connection and self._connection.alive()):
                self._connection = self._start()
            return self._connection

    def _start(self) -> _Connection:
        try:
            return self._greet(self._locate())
        except (OSError, Refusal) as error:
            problem = error.problem if isinstance(error, Refusal) else str(error)
            if not self._warned:
                self._warned = True
                log.warning("satchel is unavailable: %s", problem)
            raise Refusal(f"satchel is unavailable: {problem}", REINSTALL, unavailable=True) from error

    def _locate(self) -> str:
        # A service's PATH is short, so the usual folders are tried as well.
        folders = [*os.get_exec_path(), "~/.local/bin", "~/go/bin"]
        places = [os.path.join(os.path.expanduser(folder), "satchel") for folder in folders]
        for place in [self._program or "", *places]:
            # Only absolute paths: a project's own files must never be run.
            if os.path.isabs(place) and (found := shutil.which(place) or shutil.which(place + ".exe")):
                return found
        raise FileNotFoundError(f"no program at {self._program or 'any usual place'} or on PATH")

    def _greet(self, program: str) -> _Connection:
        if (started := time.monotonic()) < self._hung_until:
            raise TimeoutError(f"satchel gave no answer in {HANDSHAKE_TIMEOUT:g} seconds")
        connection = _Connection(program)
        try:
            hello = connection.request("hello", self._hello, HANDSHAKE_TIMEOUT, None)
        except Refusal:
            if time.monotonic() - started >= HANDSHAKE_TIMEOUT:
                self._hung_until = time.monotonic() + HUNG_PAUSE
            connection.kill()
            raise
        if hello["version"] != self._version:
            problem = f"satchel {hello['version']} is serving the plugin of {self._version}"
            self.mismatch = f"{problem}; run `satchel install hermes`"
            log.warning("%s", self.mismatch)
        return connection


class _Connection:
    """One satchel process. Requests carry ids, so a slow one never holds up another."""

    def __init__(self, program: str) -> None:
        self._process = subprocess.Popen(
            [program, "hermes-bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for Hermes, which then cancels
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._ids = itertools.count(1)
        self._waiting: dict[int, queue.SimpleQueue[dict[str, Any]]] = {}
        self._ended = threading.Event()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        threading.Thread(target=self._speak, args=[self._process.stdin], daemon=True).start()

    def alive(self) -> bool:
        return not self._ended.is_set() and self._process.poll() is None

    def request(
        self,
        method: str,
        params: dict[str, Any],
        timeout: float | None,
        cancelled: Callable[[], bool] | None,
    ) -> Any:
        number = next(self._ids)
        self._waiting[number] = queue.SimpleQueue()
        try:
            self.send({"id": number, "method": method, "params": params})
            reply = self._wait(number, timeout, cancelled)
        except BaseException:
            self.send({"id": number, "method": "cancel"})
            raise
        finally:
            del self._waiting[number]
        if "error" in reply:
            raise Refusal(reply["error"]["error"], reply["error"]["how_to_fix"])
        return reply["result"]

    def _wait(
        self, number: int, timeout: float | None, cancelled: Callable[[], bool] | None
    ) -> dict[str, Any]:
        started = time.monotonic()
        while True:
            ended = self._ended.is_set()  # read first: a last reply precedes the end
            with contextlib.suppress(queue.Empty):
                return self._waiting[number].get(timeout=POLL_INTERVAL)
            if ended:
                raise Refusal(
                    f"the satchel process ended (status {self._process.returncode}) before it answered",
                    "call again, which starts a new one; a file that it was writing is whole, old or new",
                )
            if cancelled and cancelled():
                raise Refusal("the call was cancelled", "call again if the result is still wanted")
            if timeout is not None and time.monotonic() - started > timeout:
                self.kill()  # it is stuck, and the next request gets a new one
                raise Refusal(f"satchel gave no answer in {timeout:g} seconds", "run `satchel doctor`")

    def send(self, message: dict[str, Any]) -> None:
        try:
            line = json.dumps(message, allow_nan=False).encode() + b"\n"
        except (TypeError, ValueError) as error:
            raise Refusal(f"the arguments are not valid JSON: {error}", "send plain values") from error
        self._outbox.put(line)

    def _speak(self, pipe: IO[bytes]) -> None:
        """Write on a thread of its own, so that a stuck process blocks no caller."""
        with contextlib.suppress(OSError), pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _listen(self, output: IO[bytes]) -> None:
        with output, contextlib.suppress(KeyError, OSError, TypeError, ValueError):
            for line in output:
                reply = json.loads(line)
                if waiter := self._waiting.get(reply["id"]):
                    waiter.put(reply)
        self.kill()
        self._ended.set()

    def close(self) -> None:
        """End the process's input, at which it exits."""
        self._outbox.put(None)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self.close()
