"""What the plugin asks of Hermes beyond its context object.

These names move between releases, so each is looked up when it is needed and
has a fallback.
"""

from __future__ import annotations

import importlib
import os
from typing import Any


def find(module: str, name: str) -> Any:
    """Return a member of one of Hermes's modules, or None."""
    try:
        return getattr(importlib.import_module(module), name, None)
    except Exception:
        return None


def _ask(module: str, function: str, *args: Any) -> Any:
    try:
        return find(module, function)(*args)
    except Exception:
        return None


def home() -> str:
    """Return the home of the profile that is loading the plugin."""
    return str(_ask("hermes_constants", "get_hermes_home") or "")


def terminal(task_id: str | None) -> dict[str, str]:
    """Say where the agent's commands run."""
    return {"dir": _working_directory(task_id), "terminal": _remote_terminal()}


def _working_directory(task_id: str | None) -> str:
    """Return where the agent's terminal stands, if that is on this machine."""
    session = _ask("tools.approval", "get_current_session_key", "") or task_id
    for folder in (
        _ask("tools.terminal_tool", "get_session_cwd", session),
        _ask("tools.terminal_tool", "get_session_cwd", task_id),
        os.getenv("TERMINAL_CWD"),
    ):
        if folder and os.path.isdir(expanded := os.path.expanduser(str(folder))):
            return os.path.abspath(expanded)
    try:
        return os.getcwd()
    except OSError:
        return ""


def _remote_terminal() -> str:
    """Name the container or machine that the agent's terminal runs in, if it is not this one."""
    backend = (os.getenv("TERMINAL_ENV") or "local").strip().lower()
    return "" if backend == "local" else f"Hermes's {backend} terminal"


def can_ask() -> bool:
    """Report whether Hermes would put an approval to a person, and not grant it unasked."""
    if _ask("tools.approval", "is_approval_bypass_active") or _is_set("HERMES_YOLO_MODE"):
        return False
    answers = [
        _ask("tools.approval", name) for name in ("_is_interactive_cli", "_is_gateway_approval_context")
    ]
    if None in answers:  # Hermes itself denies what nobody answers, unless cron is set to approve
        return not _is_set("HERMES_CRON_SESSION")
    return any(answers)


def _is_set(variable: str) -> bool:
    return os.getenv(variable, "").strip().lower() in {"1", "true", "yes", "on"}


def enforce(tool: str, directive: dict[str, str]) -> str | None:
    """Do what Hermes does with a hook's directive. Return why the call may not run, or None."""
    if directive["action"] == "block":
        return directive["message"]
    try:
        request = find("tools.approval", "request_tool_approval")
        answer = request(tool, directive["message"], rule_key=directive["rule_key"])
        return None if answer["approved"] else str(answer.get("message") or directive["message"])
    except Exception:
        return f"{directive['message']} It was not run, because the user could not be asked."


def went_to_background(args: Any, result: Any) -> bool:
    """Report whether a call has left its command running."""
    if isinstance(args, dict) and (args.get("background") or args.get("action") in ("write", "submit")):
        return True
    return isinstance(result, str) and '"session_id": "proc_' in result


def interrupted() -> bool:
    """Report whether the user has stopped the turn that this thread serves."""
    return bool(_ask("tools.interrupt", "is_interrupted"))


def context_limit() -> int:
    """Return the most characters that a hook may add before Hermes moves them to a file."""
    settings = _ask("tools.hook_output_spill", "get_spill_config") or {}
    return int(settings.get("max_chars", 10_000))
