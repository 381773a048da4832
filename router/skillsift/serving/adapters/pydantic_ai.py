"""pydantic-ai's tool search, with the tools that a conversation needs loaded beforehand."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from skillsift.errors import install_advice
from skillsift.routing.access import Access
from skillsift.routing.router import Router
from skillsift.serving.adapters.conversation import Call, Conversation, text_of
from skillsift.serving.adapters.picker import Picker, Tool

try:
    from pydantic_ai import RunContext
    from pydantic_ai.capabilities import ToolSearch
    from pydantic_ai.messages import ToolCallPart, UserPromptPart
    from pydantic_ai.tools import ToolDefinition
    from pydantic_ai.toolsets import AbstractToolset
except ImportError as error:
    raise ImportError(f"This adapter needs an extra. {install_advice('pydantic-ai')}") from error


class SkillSearch(ToolSearch[Any]):
    """For `Agent(model, capabilities=[SkillSearch()])`. The model's own `search_tools` finds the rest."""

    def __init__(self, router: Router | None = None, *, k: int = 5, access: Access | None = None) -> None:
        super().__init__(strategy=self._search, max_results=2 * k)
        self._picker = Picker(router, k, access)

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return super().get_wrapper_toolset(toolset.prepared(self._defer))

    async def _defer(
        self, context: RunContext[Any], definitions: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        tools = [_tool(definition) for definition in definitions]
        choice = await asyncio.to_thread(self._picker.choose, tools, Conversation.of(_events(context)))
        return [
            replace(definition, defer_loading=_is_deferred(definition, choice.spare))
            for definition in definitions
            if definition.name not in choice.barred
        ]

    async def _search(
        self, _: RunContext[Any], queries: Sequence[str], definitions: Sequence[ToolDefinition]
    ) -> list[str]:
        tools = [_tool(definition) for definition in definitions]
        found = [await asyncio.to_thread(self._picker.find, tools, query) for query in queries]
        best_first = chain.from_iterable(zip_longest(*found))
        return list(dict.fromkeys(filter(None, best_first)))


def _tool(definition: ToolDefinition) -> Tool | None:
    """None for output tools and the framework's own, which are never routed."""
    if definition.kind == "output" or definition.tool_kind:
        return None
    name, description = definition.name, definition.description or ""
    return Tool.of(
        {"name": name, "description": description, "parameters": definition.parameters_json_schema}
    )


def _is_deferred(definition: ToolDefinition, spare: set[str]) -> bool:
    waits_for_its_capability = definition.defer_loading and definition.capability_id is not None
    return waits_for_its_capability or definition.name in spare


def _events(context: RunContext[Any]) -> Iterator[str | Call]:
    for message in context.messages:
        for part in message.parts:
            if isinstance(part, UserPromptPart):
                yield text_of(part.content)
            elif isinstance(part, ToolCallPart):
                yield Call(part.tool_name, part.args)
