"""What a model emits, read into calls."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from skillsift.execution.result import CallError

MAX_CHARACTERS = 1_000_000
MAX_FRAGMENTS = 1000  # pieces of a reply that open like JSON and are not

_FORM = 'Send one JSON object: {"skill": "NAME", "params": {...}}.'
_ARGUMENT_KEYS = ("params", "arguments", "input", "parameters", "args")
_WRAPPER_KEYS = ("tool_calls", "function_call", "function", "choices", "message", "output", "content", "text")
# Some chat templates put the opening tag in the prompt, so that the reply has only the closing one.
_THOUGHTS = re.compile(r"\A(?:[\s\ufeff]*<(think|thinking)>.*?(?:</\1>|\Z)|.*?\n</think>)", re.DOTALL)
_OPENING = re.compile(r"""\{\s{0,200}(["'“]|\w{1,40}\s?:)""")
_CALL_KEY = re.compile(r"""[{,]\s*["'“]?(skill|params|arguments|tool_calls)["'”]?\s*[:：]|"tool_use\"""")
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks in strings


@dataclass(frozen=True)
class Call:
    skill: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""  # the provider's, for matching a result to its call


def parse_calls(reply: object) -> list[Call]:
    """The calls in a reply, which is text, JSON data or an SDK's object; none in a plain answer.

    Raises CallError for a call that is cut short or garbled: it is never guessed at.
    """
    try:
        return list(_calls(reply))
    except RecursionError:
        raise CallError("malformed_call", "the reply is nested too deeply", _FORM) from None


def parse_arguments(given: object) -> dict[str, Any]:
    """Arguments from an object, or from the JSON text of one."""
    if isinstance(given, str):
        try:
            given = _DECODER.decode(_bounded(given).strip().removeprefix("\ufeff") or "{}")
        except (ValueError, RecursionError) as error:
            cause = f"the arguments are not valid JSON ({error})"
            raise CallError("malformed_call", cause, 'Write them as {"name": value}.') from None
    if not isinstance(given, dict | None):
        raise CallError("malformed_call", "the arguments are not an object", 'Write them as {"name": value}.')
    return given or {}


def _calls(reply: object) -> Iterator[Call]:
    if hasattr(reply, "model_dump"):
        reply = reply.model_dump()
    if isinstance(reply, str):
        for value in _objects(_THOUGHTS.sub("", _bounded(reply))):
            # Amid prose, {"name": "Ada", "id": 3} is data.
            if not value.keys() <= {"name", "id"}:
                yield from _calls(value)
    elif isinstance(reply, list | tuple):
        blocks = [block.model_dump() if hasattr(block, "model_dump") else block for block in reply]
        # Where a provider marks the calls, JSON in the text beside them is only talk.
        marked = [block for block in blocks if isinstance(block, dict) and _is_call(block)]
        for block in marked or blocks:
            yield from _calls(block)
    elif isinstance(reply, dict):
        yield from [_call(reply)] if _is_call(reply) else _unwrapped(reply)


def _unwrapped(wrapper: dict[str, Any]) -> list[Call]:
    if wrapper.get("type") in ("thinking", "reasoning", "tool_result", "server_tool_use", "mcp_tool_use"):
        return []
    if isinstance(function := wrapper.get("function"), dict):
        return list(_calls(function | {"id": wrapper.get("id")}))
    for key in _WRAPPER_KEYS:
        inner = wrapper.get(key)
        if calls := list(_calls(inner[:1] if key == "choices" and isinstance(inner, list) else inner)):
            return calls
    return []


def _is_call(value: dict[str, Any]) -> bool:
    if isinstance(value.get("skill"), str):
        return "status" not in value  # a result, quoted back
    if not isinstance(value.get("name"), str) or "description" in value:  # a tool's definition
        return False
    kind = value.get("type")
    bare = value.keys() <= {"name", "id", "type"}
    return kind in (None, "function", "function_call", "tool_use") and (
        bare or any(key in value for key in _ARGUMENT_KEYS)
    )


def _call(value: dict[str, Any]) -> Call:
    name = value["skill"] if isinstance(value.get("skill"), str) else value["name"]
    keys = [key for key in _ARGUMENT_KEYS if key in value]
    stray = value.keys() - {"skill", "name", "id", "type"}
    if len(keys) > 1 or (stray and not keys):
        raise CallError("malformed_call", f"the arguments of {name!r} are not all under one key", _FORM)
    arguments = parse_arguments(value[keys[0]] if keys else None)
    return Call(name.strip(), arguments, str(value.get("call_id") or value.get("id") or ""))


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects in a text, fenced or not."""
    position = fragments = 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except ValueError as error:
            position = max(getattr(error, "pos", 0), opening.end())
            fragments += 1
            if _CALL_KEY.search(text, opening.start(), position + 80):
                raise CallError("malformed_call", f"the call is not valid JSON ({error})", _FORM) from None
            if fragments > MAX_FRAGMENTS:
                cause = f"the reply holds over {MAX_FRAGMENTS:,} broken pieces of JSON"
                raise CallError("malformed_call", cause, _FORM) from None
        else:
            yield value


def _bounded(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        cause = f"the call is over {MAX_CHARACTERS:,} characters long"
        raise CallError("malformed_call", cause, "Pass large data in a file.")
    return text
