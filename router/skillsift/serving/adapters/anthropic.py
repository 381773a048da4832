"""Anthropic's custom tool search: deferred tools, and `tool_reference` results. It needs no SDK."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from skillsift.routing import rendering
from skillsift.routing.access import Access
from skillsift.routing.router import Router
from skillsift.serving.adapters.conversation import Call, Conversation, field, text_of
from skillsift.serving.adapters.picker import FIND_SKILLS, NOTHING_FOUND, Picker, Tool, reserve_search_name


class ToolSearch:
    """Holds all of an application's tools, and defers those that a conversation does not need."""

    def __init__(
        self,
        tools: Iterable[Mapping[str, Any]],
        router: Router | None = None,
        *,
        k: int = 5,
        access: Access | None = None,
    ) -> None:
        self._definitions = list(tools)
        self._tools = [Tool.of(definition) for definition in self._definitions]
        self._picker = Picker(router, k, access)
        reserve_search_name(self._tools)

    def tools(self, messages: Iterable[object] = ()) -> list[Any]:
        """The value for `tools=`. Without messages it never changes, and so keeps the prompt cache."""
        choice = self._picker.choose(self._tools, Conversation.of(_events(messages)))
        search = rendering.tool(FIND_SKILLS, FIND_SKILLS.name, "anthropic")
        sent = []
        for definition, tool in zip(self._definitions, self._tools, strict=True):
            copy = dict(definition)
            if tool:
                copy.pop("defer_loading", None)
            if not choice.shows(tool) and "cache_control" in copy:  # the API refuses it on a deferred tool
                search["cache_control"] = copy.pop("cache_control")
            if tool and tool.name in choice.spare:
                sent.append(copy | {"defer_loading": True})
            elif choice.shows(tool):
                sent.append(copy)
        return [*sent, search]

    def answer(self, block: object) -> dict[str, Any] | None:
        """The `tool_result` for a `tool_use` of `find_skills`; None for any other block."""
        call = _call(block)
        if not call or call.name != FIND_SKILLS.name:
            return None
        found = self._picker.find(self._tools, call.query)
        references = [{"type": "tool_reference", "tool_name": name} for name in found]
        return {
            "type": "tool_result",
            "tool_use_id": field(block, "id"),
            "content": references or NOTHING_FOUND,
        }


def _events(messages: Iterable[object]) -> Iterator[str | Call]:
    for message in messages:
        content = field(message, "content")
        if field(message, "role") == "user":
            yield text_of(content)
        elif not isinstance(content, str):
            # What a search found stays deferred: the API loads it from the references in the history.
            yield from (call._replace(arguments=None) for call in map(_call, content or ()) if call)


def _call(block: object) -> Call | None:
    return Call(field(block, "name"), field(block, "input")) if field(block, "type") == "tool_use" else None
