"""Adding to and removing from a JSON file while every other character stays, comments included."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from skillsift.errors import InputError
from skillsift.files import parse_json

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(//[^\r\n]*+|/\*.*?(?:\*/|\Z))', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(strict=False)

Step = str | int  # a key, or a place in a list


class _Member(NamedTuple):
    step: Step
    start: int  # of its key, if it has one
    value: int
    end: int


def parse(text: str, file: object) -> dict[str, Any]:
    bare = _bare(text)
    data = parse_json(bare, file) if bare.strip() else {}
    if not isinstance(data, dict):
        raise InputError("is not a JSON object", "Settings start with '{'.", file)
    return data


def appended(text: str, keys: Sequence[str], item: object) -> str:
    """With one more item in the list under these keys, which are made where they are missing."""
    if not _bare(text).strip():
        text += "{}\n"
    holder, chain = _descend(text, keys)
    missing = keys[len(chain) :]
    value: object = [item] if missing else item
    for key in reversed(missing[1:]):
        value = {key: value}
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = indented[1] if (indented := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    outer, inner = (newline + unit * depth for depth in (len(chain), len(chain) + 1))
    written = (f'"{missing[0]}": ' if missing else "") + json.dumps(value, indent=unit, ensure_ascii=False)
    written = inner + written.replace("\n", inner)

    members, close = _members(text, holder)
    end = len(text[:close].rstrip())  # after any comment on the last member
    if not members:
        return text[:end] + written + (text[end:close] or outer) + text[close:]
    return f"{text[: members[-1].end]},{text[members[-1].end : end]}{written}{text[end:]}"


def without(text: str, path: Sequence[Step]) -> str:
    """Without the value at this path, and without the holders that this leaves with nothing in them."""
    holder, _ = _descend(text, path[:-1])
    members, close = _members(text, holder)
    member = _descend(text, path)[1][-1]
    before, after = text[: member.start], text[member.end :]
    if len(members) == 1 and not (text[holder + 1 : member.start] + text[member.end : close]).strip():
        return without(text, path[:-1]) if path[:-1] else text[: holder + 1] + text[close:]
    if member != members[-1]:
        comma = _bare(text).index(",", member.end)
        return before + (text[member.end : comma] + text[comma + 1 :]).lstrip()
    if len(members) > 1:
        comma = _bare(text).index(",", members[-2].end)
        before = before[:comma] + before[comma + 1 :]
    # The line end that closes a comment stays, unless another follows.
    return (before if re.search(r"//.*\s*\Z", before) and after[0] not in "\r\n" else before.rstrip()) + after


def _bare(text: str) -> str:
    """With its comments blanked out, so that every position still holds."""
    return _STRING_OR_COMMENT.sub(lambda part: re.sub(r"[^\n]", " ", part[0]) if part[1] else part[0], text)


def _descend(text: str, path: Sequence[Step]) -> tuple[int, list[_Member]]:
    """Where the deepest value on this path starts, and the members that lead to it."""
    start, chain = _bare(text).index("{"), []
    for step in path:
        member = {member.step: member for member in _members(text, start)[0]}.get(step)
        if member is None:
            break
        start = member.value
        chain.append(member)
    return start, chain


def _members(text: str, holder: int) -> tuple[list[_Member], int]:
    """The members of the object or list that starts here, and where its closing bracket is."""
    bare, members, end = _bare(text), list[_Member](), holder + 1
    while bare[start := _skip(bare, end)] not in "]}":
        step, after_key = _DECODER.raw_decode(bare, start) if bare[holder] == "{" else (len(members), start)
        _, end = _DECODER.raw_decode(bare, value := _skip(bare, after_key))
        members.append(_Member(step, start, value, end))
    return members, start


def _skip(bare: str, position: int) -> int:
    return between.end() if (between := _BETWEEN.match(bare, position)) else position
