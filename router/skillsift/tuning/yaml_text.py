"""Small changes to YAML text that leave every other character as it was.

A YAML writer would restyle the whole file. Anchors and other rare forms can defeat these functions, so
callers read the result back before they trust it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

Keys = tuple[str, ...]  # a way down through mappings, as written

_TOP_LEVEL_KEY = re.compile(r"^(?=[^\s#-])", re.MULTILINE)
_SEPARATOR = re.compile(r"\s*[,;，；、\n]\s*")


def key_paths(text: str) -> list[Keys]:
    return [keys for keys, _ in _walk(_compose(text), ())]


def assigned(text: str, keys: Keys, value: object) -> str:
    """With the value at `keys` replaced, or added along with any mapping on the way to it."""
    nodes = dict(_walk(_compose(text), ()))
    known = next((keys[:depth] for depth in range(len(keys), -1, -1) if keys[:depth] in nodes), ())
    for key in reversed(keys[len(known) :]):
        value = {key: value}
    node = nodes.get(known)
    if isinstance(node, MappingNode) and known != keys:
        return _with_children(text, node, value)
    if node is None or not known:
        opening = "\n" if text and not text.endswith("\n") else ""
        return _spliced(text, len(text), len(text), f"{opening}{_block(value, 0).lstrip()}\n")
    start, end = node.start_mark.index, _end(text, node)
    if isinstance(value, dict) or start == end:
        line = text[_line_start(text, start) : start]
        written = _block(value, len(line) - len(line.lstrip()) + 2)
    else:
        written = f" {_inline(value, getattr(node, 'style', None))}"
    colon = len(text[:start].rstrip())
    if text[colon - 1] != ":":  # a comment stands before the value, and stays
        return _spliced(text, start, end, written)
    return _spliced(text, colon, end, written)


def added(text: str, entries: dict[str, Any]) -> str:
    """With new keys at the top level. Those that have no value are left out."""
    pairs = {key: value for key, value in entries.items() if value}
    if not pairs:
        return text
    root = _compose(text)
    return _with_children(text, root, pairs) if isinstance(root, MappingNode) else assigned(text, (), pairs)


def extended(text: str, keys: Keys, items: Sequence[object], joiner: str | None = None) -> str:
    """With more items in a list, or a string that serves as one. With `joiner`, a new list is a string."""
    node = dict(_walk(_compose(text), ())).get(keys)
    if isinstance(node, SequenceNode):
        return _with_children(text, node, list(items))
    if not isinstance(node, ScalarNode) or (node.value in ("", "~", "null") and not node.style):
        return assigned(text, keys, list(items) if joiner is None else joiner.join(map(str, items)))
    if joiner is None:
        return assigned(text, keys, [node.value, *items])
    if node.style == "|":
        end = _end(text, node)
        line = text[_line_start(text, end) : end]
        joiner = joiner.replace("\n", "\n" + line.removesuffix(line.lstrip()))
        return _spliced(text, end, end, "".join(f"{joiner}{item}" for item in items))
    had = node.value.strip().rstrip(",")
    return assigned(text, keys, joiner.join(map(str, [had, *items] if had else items)))


def without(text: str, keys: Keys, item: str) -> str:
    """With an item taken out of a list, or out of a string that serves as one, in any letter case."""
    node = dict(_walk(_compose(text), ())).get(keys)
    if isinstance(node, ScalarNode):
        parts = _SEPARATOR.split(node.value.strip())
        kept = [part for part in parts if part.casefold() != item.casefold()]
        return text if kept == parts else assigned(text, keys, ", ".join(kept))
    children = node.value if isinstance(node, SequenceNode) else []
    for place, child in enumerate(children):
        if isinstance(child, ScalarNode) and child.value.casefold() == item.casefold():
            start, end = child.start_mark.index, _end(text, child)
            if not getattr(node, "flow_style", False):
                start, end = _line_start(text, start), text.find("\n", end) + 1 or len(text)
            elif place:
                start = _end(text, children[place - 1])
            elif len(children) > 1:
                end = children[1].start_mark.index
            return text[:start] + text[end:]
    return text


def _compose(text: str) -> Node | None:
    """Where the YAML is invalid, as with ': ' in a description, the values at fault are masked first."""
    with suppress(yaml.YAMLError):
        return _root(text)
    with suppress(yaml.YAMLError):
        return _root("".join(map(_masked_if_invalid, _TOP_LEVEL_KEY.split(text))))
    return None


def _root(text: str) -> Node | None:
    root: Node | None = yaml.compose(text, yaml.BaseLoader)
    return root


def _masked_if_invalid(section: str) -> str:
    try:
        _root(section)
    except yaml.YAMLError:
        key, _, value = section.rstrip().partition(":")
        return f"{key}: {'x' * (len(value) - 1)}{section[len(section.rstrip()) :]}"
    return section


def _walk(node: Node | None, keys: Keys) -> Iterator[tuple[Keys, Node]]:
    if node is not None:
        yield keys, node
    if isinstance(node, MappingNode) and len(keys) < 3:
        for key, value in node.value:
            yield from _walk(value, (*keys, str(key.value)))


def _with_children(text: str, node: MappingNode | SequenceNode, children: object) -> str:
    if not node.flow_style:
        rest = re.compile(r"[^\r\n]*").match(text, _end(text, node))  # the line may end in a comment
        end = rest.end() if rest else len(text)
        return _spliced(text, end, end, _block(children, node.start_mark.column))
    end = _end(text, _last(node)) if node.value else node.start_mark.index + 1
    return _spliced(text, end, end, f"{', ' if node.value else ''}{_inline(children)[1:-1]}")


def _last(node: Node) -> Node:
    last: Node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return last


def _end(text: str, node: Node) -> int:
    """Just past a node's last character. The parser's mark takes in the blank lines and comments below."""
    if isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        return _end(text, _last(node))
    start: int = node.start_mark.index
    return start + len(text[start : node.end_mark.index].rstrip())


def _line_start(text: str, place: int) -> int:
    return text.rfind("\n", 0, place) + 1


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]


def _block(value: Any, margin: int) -> str:
    """A value as it follows its key's colon: on that line, or on lines of its own."""
    line = "\n" + " " * margin
    if isinstance(value, dict):
        return "".join(f"{line}{_inline(key)}:{_block(item, margin + 2)}" for key, item in value.items())
    if isinstance(value, list):
        return "".join(f"{line}- {_block(item, margin + 2).lstrip()}" for item in value)
    lines = value.split("\n")
    if len(lines) > 1 and all(each.isprintable() and each and each == each.strip() for each in lines):
        return " |-" + "".join(line + each for each in lines)
    return f" {_inline(value)}"


def _inline(value: Any, style: str | None = None, *, bracketed: bool = False) -> str:
    if isinstance(value, dict):
        pairs = (f"{_inline(key, bracketed=True)}: {_inline(value[key], bracketed=True)}" for key in value)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_inline(item, bracketed=True) for item in value)}]"
    if style not in ("'", '"') and value.isprintable():
        with suppress(yaml.YAMLError, ValueError, RecursionError):
            if yaml.safe_load(f"[{value}]" if bracketed else f"- {value}") == [value]:
                return str(value)
    quote = "'" if style == "'" and value.isprintable() else '"'
    return yaml.safe_dump(value, default_style=quote, allow_unicode=True, width=1 << 30).rstrip("\n")
