"""Load the installed plugin in real Hermes that has been given native references.

The stand-in follows agent/context_references.py of later releases: the provider
class, the registration, and the layout of what is attached.
"""

import abc
import asyncio
import dataclasses
import re

from agent import context_references
from hermes_cli import plugins


class ContextReferenceProvider(abc.ABC):
    prefix = ""
    description = ""

    @abc.abstractmethod
    async def autocomplete(self, query, *, limit=10): ...

    @abc.abstractmethod
    async def expand(self, target): ...


@dataclasses.dataclass
class ContextCompletionItem:
    text: str
    display: str = ""
    meta: str = ""


providers = {}


def register_context_reference(_ctx, provider):
    assert isinstance(provider, ContextReferenceProvider)
    providers[provider.prefix] = provider


async def attach(message):
    warnings, blocks = [], []
    for found in re.finditer(r'@(\w+):(?:"([^"]+)"|(\S+))', message):
        try:
            text = await providers[found[1]].expand(found[2] or found[3])
            blocks.append(f"📌 {found[0]} ({len(text) // 4} tokens)\n{text}")
        except Exception as error:
            warnings.append(f"- {found[0]}: plugin expansion error: {error}")
    return "\n\n".join(
        [message, "\n".join(["--- Context Warnings ---", *warnings]), "--- Attached Context ---", *blocks]
    )


def added_by_hook(message, sent):
    history = [{"role": "user", "content": sent}]
    return plugins.invoke_hook("pre_llm_call", user_message=message, conversation_history=history)


context_references.ContextReferenceProvider = ContextReferenceProvider
context_references.ContextCompletionItem = ContextCompletionItem
plugins.PluginContext.register_context_reference = register_context_reference
plugins.discover_plugins()
assert sorted(providers) == ["b64", "chmod", "jwt"], providers

message = 'See @b64:SGVsbG8= and @chmod:"644 u+x" and @chmod:788'
sent = asyncio.run(attach(message))
assert "Hello" in sent and "(744)" in sent and "8 is not an octal digit" in sent, sent
assert added_by_hook(sent, sent) == []
assert added_by_hook(message, sent) == []
assert "Hello" in added_by_hook(message, message)[0]["context"]  # as where Hermes expands nothing

[preview] = asyncio.run(providers["chmod"].autocomplete("750"))
assert (preview.text, preview.display) == ("750", "750 = rwxr-x---"), preview
assert len(asyncio.run(providers["chmod"].autocomplete("", limit=2))) == 2
assert asyncio.run(providers["b64"].autocomplete("0x")) == []
print("all as expected")
