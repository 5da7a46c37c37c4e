"""The contenders as warm processes, and what Linux says that a call costs them."""

import json
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple, Self

from cases import Case

SATCHEL, PORTABLE, PILLOW, LIBVIPS = "satchel", "satchel, portable", "Pillow", "libvips"

# Seconds after a reply in which work, such as collecting garbage, still counts as the call's CPU time.
SETTLE = 0.05
# Seconds after which a contender is warmed again. satchel ends a worker that has idled for 30.
STAYS_WARM = 25


class BenchError(Exception):
    """The benchmark cannot go on, for a reason that is worth showing."""


class Sample(NamedTuple):
    wall: float  # seconds
    cpu: float


class Contender(ABC):
    """A process that answers JSON lines, and writes every result to the same output."""

    def __init__(self, name: str, command: list[str], env: dict[str, str], output: Path) -> None:
        self.name, self.output = name, output
        self.peak = self.worker_peak = 0  # resident bytes
        self._warm_until = 0.0
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()  # it exits when its input ends

    @abstractmethod
    def _call(self, case: Case) -> None: ...

    def run(self, case: Case) -> Sample:
        """Make one call, warm or not."""
        self.output.unlink(missing_ok=True)
        cpu_before = sum(map(cpu_seconds, family(self._process.pid)))
        start = time.perf_counter()
        self._call(case)
        wall = time.perf_counter() - start
        time.sleep(SETTLE)
        pids = family(self._process.pid)
        workers = [peak_resident(pid) for pid in pids[1:]]
        # The program's pages are in memory once, and the worker's figure has them.
        own = peak_resident(pids[0]) - (shared_resident(pids[0]) if workers else 0)
        self.peak, self.worker_peak = max(self.peak, own + sum(workers)), max(self.worker_peak, sum(workers))
        self._warm_until = time.monotonic() + STAYS_WARM
        return Sample(wall, sum(map(cpu_seconds, pids)) - cpu_before)

    def run_warm(self, case: Case) -> Sample:
        if time.monotonic() > self._warm_until:
            self.run(case)
        return self.run(case)

    def _exchange(self, request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        if line := self._process.stdout.readline():
            return json.loads(line)
        raise BenchError(f"{self.name} exited with status {self._process.wait()}")


class Satchel(Contender):
    """`satchel hermes-bridge`, spoken to as the Hermes plugin does."""

    def __init__(self, name: str, program: Path, env: dict[str, str], output: Path) -> None:
        super().__init__(name, [str(program), "hermes-bridge"], env, output)
        self.notes: list[str] = []  # of the last call
        self._request("hello", {"protocol": 1})

    def _call(self, case: Case) -> None:
        args = {"path": case.job.source, "output_path": str(self.output), **case.args}
        result = json.loads(self._request("call", {"tool": case.tool, "args": args}))
        if not result.get("written"):
            raise BenchError(f"{self.name} wrote nothing: {result.get('error') or result['notes']}")
        self.notes = result["notes"]

    def _request(self, method: str, params: object) -> Any:
        reply = self._exchange({"id": 1, "method": method, "params": params})
        if "error" in reply:
            raise BenchError(f"{self.name} refused {method}: {reply['error']}")
        return reply["result"]


class Peer(Contender):
    """Pillow or libvips in a Python process of its own."""

    def __init__(self, name: str, output: Path) -> None:
        script = Path(__file__).with_name({PILLOW: "peer_pillow.py", LIBVIPS: "peer_vips.py"}[name])
        super().__init__(name, [sys.executable, str(script)], {}, output)

    def _call(self, case: Case) -> None:
        self._exchange({"job": case.job, "output": str(self.output)})


def family(pid: int) -> list[int]:
    """Return a process and then its children."""
    children = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            parent = (entry / "stat").read_bytes().rpartition(b")")[2].split()[1]
        except OSError:  # it has just ended
            continue
        if int(parent) == pid:
            children.append(int(entry.name))
    return [pid, *children]


def cpu_seconds(pid: int) -> float:
    """Read the clock that clock_getcpuclockid(3) names. /proc counts only in steps of 10 ms."""
    scheduler_clock = 2
    return time.clock_gettime(~pid << 3 | scheduler_clock)


def peak_resident(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def shared_resident(pid: int) -> int:
    """Return the memory that a process maps together with another."""
    summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return sum(int(line.split()[1]) * 1024 for line in summary.splitlines() if line.startswith("Shared_"))
