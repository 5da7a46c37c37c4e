"""Satchel for Hermes Agent.

The plugin holds no product logic. It registers what manifest.json lists and
relays each call to one local satchel process, started on first use.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import datasaver, hermes_api, references
from .child import Child, Refusal

FOLDER = Path(__file__).parent


def register(ctx: Any) -> None:
    """Register the abilities that were installed. Starts no process."""
    manifest = _read_json("manifest.json")
    installed = _read_json("install.json")  # absent unless `satchel install` ran
    abilities = installed.get("abilities") or list(manifest["abilities"])
    hello = {"protocol": manifest["protocol"], "home": hermes_api.home() if "data" in abilities else ""}
    child = Child(installed.get("program"), hello, manifest["version"])

    for name in abilities:
        ability = manifest["abilities"].get(name, {})
        for tool in ability.get("tools", []):
            schema = tool["schema"]
            ctx.register_tool(
                name=schema["name"],
                toolset=tool["toolset"],
                schema=schema,
                handler=_handler(child, schema["name"], tool.get("when_unavailable", {})),
                description=schema["description"],
            )
        for skill in ability.get("skills", []):
            ctx.register_skill(skill, FOLDER / "skills" / skill / "SKILL.md")
        if "references" in ability:
            references.register(ctx, child, ability["references"])
        if "gate" in ability:
            datasaver.register(ctx, child, ability["gate"])

    if hasattr(ctx, "on_unload"):
        ctx.on_unload(child.close)


def _handler(child: Child, name: str, when_unavailable: dict[str, Any]) -> Callable[..., str]:
    def handle(args: dict[str, Any], task_id: str | None = None, **_: Any) -> str:
        params = {"tool": name, "args": args, **hermes_api.terminal(task_id)}
        try:
            return str(child.request("call", params, cancelled=hermes_api.interrupted))
        except Refusal as refusal:
            facts = when_unavailable if refusal.unavailable else {}
            return json.dumps({"error": refusal.problem, "how_to_fix": refusal.fix, **facts})

    return handle


def _read_json(name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((FOLDER / name).read_text(encoding="utf-8-sig")))
    except (OSError, TypeError, ValueError):
        return {}
