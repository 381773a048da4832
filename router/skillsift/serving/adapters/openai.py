"""Filter the tools of an OpenAI-style request, for Chat Completions and for Responses. It needs no SDK."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from skillsift.routing import rendering
from skillsift.routing.access import Access
from skillsift.routing.router import Router
from skillsift.serving.adapters.conversation import Call, Conversation, field, text_of
from skillsift.serving.adapters.picker import FIND_SKILLS, Picker, Tool, describe_found, reserve_search_name


class ToolFilter:
    """Holds all of an application's tools, and gives those that a conversation needs."""

    def __init__(
        self,
        tools: Iterable[Mapping[str, Any]],
        router: Router | None = None,
        *,
        k: int = 5,
        access: Access | None = None,
        find_skills: bool = False,
    ) -> None:
        self._definitions = list(tools)
        self._tools = [Tool.of(definition) for definition in self._definitions]
        self._picker, self._find_skills = Picker(router, k, access), find_skills
        if find_skills:
            reserve_search_name(self._tools)

    def tools(self, messages: str | Iterable[object]) -> list[Any]:
        """The value for `tools=`: the definitions as they were given, and in their order."""
        events = [messages] if isinstance(messages, str) else _events(messages)
        choice = self._picker.choose(self._tools, Conversation.of(events))
        shown = [
            each for each, tool in zip(self._definitions, self._tools, strict=True) if choice.shows(tool)
        ]
        if self._find_skills and choice.spare:
            is_chat = any("function" in each or "custom" in each for each in self._definitions)
            shown.append(
                rendering.tool(FIND_SKILLS, FIND_SKILLS.name, "openai" if is_chat else "openai-responses")
            )
        return shown

    def answer(self, call: object) -> dict[str, Any] | None:
        """The message that answers a call of `find_skills`; None for any other call."""
        called = _call(call)
        if not self._find_skills or called.name != FIND_SKILLS.name:
            return None
        found = describe_found(self._picker.find(self._tools, called.query))
        if call_id := field(call, "call_id"):
            return {"type": "function_call_output", "call_id": call_id, "output": found}
        return {"role": "tool", "tool_call_id": field(call, "id"), "content": found}


def _events(messages: Iterable[object]) -> Iterator[str | Call]:
    for message in messages:
        if field(message, "role") == "user":
            yield text_of(field(message, "content"))
        elif field(message, "type") in ("function_call", "custom_tool_call"):
            yield _call(message)
        else:
            yield from map(_call, field(message, "tool_calls") or ())


def _call(call: object) -> Call:
    inner = field(call, "function") or field(call, "custom") or call
    return Call(field(inner, "name"), field(inner, "arguments"))
