"""The data saver's gate, meter and command: Hermes's events, relayed to satchel."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import dataclasses
import json
import logging
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from . import hermes_api
from .child import Child, Refusal

log = logging.getLogger(__name__)

# Above a forecast and its waits for the ledger, and inside the 30 seconds that Hermes gives a hook.
TIMEOUT = 25.0
# Tickets of calls that neither ran nor were reported as blocked are dropped beyond this many.
MAX_JUDGED = 1000


@dataclasses.dataclass
class _Call:
    """One call, as every request about it names it."""

    params: dict[str, Any]
    key: str = ""
    ticket: dict[str, Any] = dataclasses.field(default_factory=dict)
    background: bool = False

    @property
    def name(self) -> dict[str, Any]:
        return {"call": self.params["call"]}


# The tool call whose execution this code runs inside of.
_running: contextvars.ContextVar[_Call | None] = contextvars.ContextVar("satchel_call", default=None)


def register(ctx: Any, child: Child, gate: dict[str, list[str]]) -> None:
    saver = _Saver(child, frozenset(gate["local_tools"]), frozenset(gate["lean_tools"]))
    ctx.register_hook("pre_tool_call", saver.pre_tool_call)
    ctx.register_hook("post_tool_call", saver.post_tool_call)
    ctx.register_hook("pre_approval_request", lambda **_: saver.wait(True))
    ctx.register_hook("post_approval_response", lambda **_: saver.wait(False))
    ctx.register_hook("transform_llm_output", saver.append_warnings)
    ctx.register_middleware("tool_request", saver.tool_request)
    ctx.register_middleware("tool_execution", saver.tool_execution)
    ctx.register_middleware("llm_execution", saver.llm_execution)
    ctx.register_command(
        "datasaver",
        saver.command,
        description="Show or change the data budget",
        args_hint="[budget 300 | pause 60 | check COMMAND | help]",
    )


class _Saver:
    """Hermes's callbacks. Without an answer from satchel, a call passes with one warning."""

    def __init__(self, child: Child, local: frozenset[str], lean: frozenset[str]) -> None:
        self._child = child
        self._local = local
        self._lean = lean
        self._judged: dict[str, _Call] = {}
        self._warned: set[str] = set()
        self._unshown: list[str] = []

    def tool_request(self, tool_name: str = "", args: Any = None, **_: Any) -> dict[str, Any] | None:
        if tool_name not in self._lean or not isinstance(args, dict):
            return None
        changes = self._ask("lean", {"tool": tool_name, "args": _plain(args)})
        return {"args": {**args, **changes}, "source": "satchel", "reason": "lean mode"} if changes else None

    def pre_tool_call(self, tool_name: str = "", args: Any = None, **context: Any) -> dict[str, str] | None:
        if self._is_exempt(tool_name, args, context):
            return None
        call, directive = self._judge(tool_name, args, context)
        if len(self._judged) >= MAX_JUDGED:
            self._judged.clear()
        self._judged[call.key] = call
        return directive

    def post_tool_call(self, tool_name: str = "", args: Any = None, **context: Any) -> None:
        if self._judged and (never_ran := self._judged.pop(_key(tool_name, args, context), None)):
            self._child.notify("release", never_ran.name)

    def tool_execution(
        self, next_call: Callable[[Any], Any], tool_name: str = "", args: Any = None, **context: Any
    ) -> Any:
        if self._is_exempt(tool_name, args, context):
            return next_call(args)
        call = self._judged.pop(_key(tool_name, args, context), None)
        if call is None:
            # Later releases run the hook in here. Asking first keeps the wait out of the reading.
            call, directive = self._judge(tool_name, args, context)
            if directive and (denial := hermes_api.enforce(tool_name, directive)):
                self._child.notify("release", call.name)
                return json.dumps({"error": denial})
        token = _running.set(call)
        try:
            with self._metered(call):
                result = next_call(args)
                call.background = hermes_api.went_to_background(args, result)
                return result
        finally:
            _running.reset(token)

    def llm_execution(self, next_call: Callable[[Any], Any], request: Any = None, **context: Any) -> Any:
        model = "/".join(str(context[part]) for part in ("provider", "model") if context.get(part))
        with self._metered(_Call({**_identity(context), "model": model or "model"})):
            return next_call(request)

    def wait(self, waiting: bool) -> None:
        if call := _running.get():
            self._child.notify("wait", {**call.name, "waiting": waiting})

    def append_warnings(self, response_text: str = "", **_: Any) -> str | None:
        """Show each warning once, below an answer that a person will read."""
        if not self._unshown or not hermes_api.can_ask():
            return None
        warnings, self._unshown = self._unshown, []
        return "\n\n".join([response_text, *(f"Data Saver: {warning}." for warning in warnings)])

    async def command(self, words: str = "") -> str:
        params = {"message": words or "", **hermes_api.terminal(None)}
        try:
            return str(await asyncio.to_thread(self._child.request, "datasaver", params, timeout=TIMEOUT))
        except Refusal as refusal:
            return f"Data Saver: {refusal}."

    def _is_exempt(self, tool: str, args: Any, context: dict[str, Any]) -> bool:
        """Hermes may pass one call through the middleware twice, and through the hook inside it."""
        running = _running.get()
        return tool in self._local or (running is not None and running.key == _key(tool, args, context))

    def _judge(self, tool: str, args: Any, context: dict[str, Any]) -> tuple[_Call, dict[str, str] | None]:
        call = _Call({**_identity(context), "tool": tool, "args": _plain(args)}, _key(tool, args, context))
        verdict = self._ask("judge", {**call.params, **hermes_api.terminal(context.get("task_id"))})
        if not verdict:
            return call, None
        call.ticket = verdict["ticket"]
        self._warn(verdict.get("warnings"))
        if verdict["action"] == "pass":
            return call, None
        if verdict["action"] == "ask" and hermes_api.can_ask():
            return call, {"action": "approve", "message": verdict["prompt"], "rule_key": verdict["rule"]}
        return call, {"action": "block", "message": verdict["refusal"]}

    @contextlib.contextmanager
    def _metered(self, call: _Call) -> Iterator[None]:
        params = {**call.params, "ticket": call.ticket}
        if call.ticket or "model" in params:
            self._warn(self._ask("start", params))
        else:  # an ordinary call does not wait: the meter is ready long before it could connect
            self._child.notify("start", params)
        try:
            yield
        finally:
            self._child.notify("stop", {**call.name, "background": call.background})

    def _ask(self, method: str, params: dict[str, Any]) -> Any:
        try:
            return self._child.request(method, params, timeout=TIMEOUT)
        except Refusal as refusal:
            self._warn([f"calls pass without a check: {refusal}"])
            return None
        finally:
            self._warn([self._child.mismatch])

    def _warn(self, warnings: list[str] | None) -> None:
        for warning in warnings or []:
            if warning and warning not in self._warned:
                self._warned.add(warning)
                self._unshown.append(warning)
                log.warning("Data Saver: %s", warning)


def _identity(context: dict[str, Any]) -> dict[str, str]:
    return {"call": uuid.uuid4().hex, "session": str(context.get("session_id") or "")}


def _key(tool: str, args: Any, context: dict[str, Any]) -> str:
    """Pair a call's events. One that a script makes has no id."""
    return f"{context.get('session_id') or ''} {tool} {context.get('tool_call_id') or args!r}"


def _plain(args: Any) -> Any:
    """Return arguments that are valid JSON, so that an odd one cannot keep a call from being judged."""
    return json.loads(json.dumps(args, default=str, skipkeys=True), parse_constant=str)
