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


def working_directory(task_id: str | None) -> str:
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


def remote_terminal() -> str:
    """Name the container or machine that the agent's terminal runs in, if it is not this one."""
    backend = (os.getenv("TERMINAL_ENV") or "local").strip().lower()
    return "" if backend == "local" else f"Hermes's {backend} terminal"


def interrupted() -> bool:
    """Report whether the user has stopped the turn that this thread serves."""
    return bool(_ask("tools.interrupt", "is_interrupted"))


def context_limit() -> int:
    """Return the most characters that a hook may add before Hermes moves them to a file."""
    settings = _ask("tools.hook_output_spill", "get_spill_config") or {}
    return int(settings.get("max_chars", 10_000))
