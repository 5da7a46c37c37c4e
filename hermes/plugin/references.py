"""@-references: natively where Hermes has them, and through a hook everywhere."""

from __future__ import annotations

import asyncio
from typing import Any

from . import hermes_api
from .child import Child, Refusal

# Well inside the 30 seconds after which Hermes gives up on a hook.
TIMEOUT = 10.0


def register(ctx: Any, child: Child, kinds: list[dict[str, str]]) -> None:
    """Register each kind of reference.

    The hook stays beside the native providers, because some of Hermes's entry
    points never expand references. It skips those that are already answered.
    """
    markers = [f"@{kind['prefix']}:" for kind in kinds]

    def pre_llm_call(
        user_message: Any = None, conversation_history: Any = None, **_: Any
    ) -> dict[str, str] | None:
        if not isinstance(user_message, str) or not any(m in user_message for m in markers):
            return None
        params = {
            "message": _as_sent(user_message, conversation_history),
            "limit": hermes_api.context_limit(),
        }
        try:
            text = child.request("context", params, timeout=TIMEOUT)
        except Refusal as refusal:
            text = f"--- Context Warnings ---\n- references were not expanded: {refusal}"
        return {"context": text} if text else None

    ctx.register_hook("pre_llm_call", pre_llm_call)

    base = hermes_api.find("agent.context_references", "ContextReferenceProvider")
    if base is None or not hasattr(ctx, "register_context_reference"):
        return
    provider = type("SatchelReference", (_Provider, base), {})
    for kind in kinds:
        ctx.register_context_reference(provider(child, kind["prefix"], kind["description"]))


def _as_sent(message: str, history: Any) -> str:
    """Return the message with whatever Hermes attached, which the hook's copy may lack."""
    last = history[-1] if isinstance(history, list) and history else None
    content = last.get("content") if isinstance(last, dict) and last.get("role") == "user" else None
    return content if isinstance(content, str) and message.strip() in content else message


class _Provider:
    """The methods of Hermes's ContextReferenceProvider."""

    def __init__(self, child: Child, prefix: str, description: str) -> None:
        self._child = child
        self.prefix = prefix
        self.description = description

    async def expand(self, target: str) -> str:
        """Raises Refusal, which Hermes shows the model as a warning."""
        return str(await self._request("expand", target))

    async def autocomplete(self, query: str, *, limit: int = 10) -> list[Any]:
        item = hermes_api.find("agent.context_references", "ContextCompletionItem")
        try:
            return [item(**found) for found in (await self._request("suggest", query))[:limit]]
        except Refusal:
            return []

    async def _request(self, method: str, value: str) -> Any:
        params = {"prefix": self.prefix, "value": value}
        return await asyncio.to_thread(self._child.request, method, params, timeout=TIMEOUT)
