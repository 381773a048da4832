"""The YAML at the head of a SKILL.md, read as its author meant it even where it is not valid."""

import re
import textwrap
from typing import Any, NamedTuple

from skillsift.catalog.skill import NO_FRONT_MATTER, UNCLOSED
from skillsift.errors import InputError, LimitError
from skillsift.files import MAX_NESTING, parse_yaml

MAX_REPAIRED_LINES = 5000
_OPENING = re.compile(r"\s*+(?:<!--.*?-->\s*+)?+---++[ \t]*+\n", re.DOTALL)
_CLOSING = re.compile(r"^(?:---++|\.\.\.)[ \t]*+$", re.MULTILINE)
_KEY = re.compile(r"""^["']?([^\W\d][\w.-]*+)["']?[ \t]*+[:：](?!//)""", re.MULTILINE)
_CONTROL_CODES = re.compile(r"\x1b\[[0-9;]*+m|[\0-\x08\x0b-\x1f\x7f]")
_QUOTED = re.compile(r"""(["'])(?![^"']*+\1 [^"']*+(?<= )\1).*\1""")  # but not: "this" and "that"
_PROSE = ("description", "when_to_use", "when-to-use", "not_for", "not-for")


class Document(NamedTuple):
    values: dict[str, Any]
    body: str
    repairs: list[str]


def split_document(text: str, file: object = "") -> Document:
    opening = _OPENING.match(text)
    if not opening:
        return Document({}, text.strip(), [NO_FRONT_MATTER])
    rest, first_line = text[opening.end() :], opening[0].count("\n") + 1
    if closing := _CLOSING.search(rest):
        head, body, repairs = rest[: closing.start()], rest[closing.end() :], []
    else:
        head, _, body = rest.partition("\n\n")
        repairs = [UNCLOSED]
    values, mended = read_mapping(head, file, first_line)
    if not values and mended:  # the line was a rule, and what follows it is prose
        return Document({}, text.strip(), [NO_FRONT_MATTER])
    return Document(values, body.strip(), repairs + mended)


def read_mapping(text: str, file: object = "", first_line: int = 1) -> tuple[dict[str, Any], list[str]]:
    """A manifest's values, and what had to be made good to get them."""
    text = _CONTROL_CODES.sub("", text)
    try:
        values, repairs = parse_yaml(text, file, first_line) or {}, []
    except LimitError:
        raise
    except InputError as error:
        values, repairs = _key_by_key(text, file, 0), [error.problem.cause]
    if not isinstance(values, dict):
        values, repairs = _key_by_key(text, file, 0), ["its YAML is not a mapping of 'key: value' lines"]
    for key, written in _sections(textwrap.dedent(text) if text[:1] in " \t" else text):
        if key.lower() in _PROSE and _is_misread(key, written, values.get(key)):
            values[key] = _as_written(written)
            repairs.append(f"YAML would lose part of '{key}', which needs quotes")
    return values, repairs


def _is_misread(key: str, written: str, value: object) -> bool:
    """YAML takes ' #' for a comment, '!' and '&' for marks, and '[draft]' for a list."""
    first_line = written.strip().partition("\n")[0]
    if first_line[:1] in "\"'|>*-":
        return False
    if first_line[0] in "[{":
        return key.lower() == "description" and not isinstance(value, str)
    if first_line[0] == "#" and value:
        return False
    lines = [line for line in written.split("\n") if not line.lstrip().startswith("#")]
    cut = first_line[0] in "!&#" or any(" #" in line for line in lines)
    return cut and value != _as_written(written)


def _sections(text: str) -> list[tuple[str, str]]:
    """Each unindented key, with all that stands between it and the next."""
    parts = _KEY.split(text)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def _key_by_key(text: str, file: object, depth: int) -> dict[str, Any]:
    """Read each key by itself, so that one bad value spoils no other."""
    values: dict[str, Any] = {}
    if text.count("\n") > MAX_REPAIRED_LINES:
        raise LimitError(f"has over {MAX_REPAIRED_LINES:,} lines of invalid YAML", "Make it valid.", file)
    for key, written in _sections(textwrap.dedent(text.replace("\n\t", "\n  "))):
        try:
            values[key] = parse_yaml(f"value: {written}", file)["value"]
        except LimitError:
            raise
        except InputError:
            first_line, _, below = written.partition("\n")
            is_mapping = not first_line.strip() and key.lower() not in _PROSE and depth < MAX_NESTING // 8
            nested = _key_by_key(below, file, depth + 1) if is_mapping else {}
            values[key] = nested or _items(first_line, below) or _as_written(written)
    return values


def _items(first_line: str, below: str) -> list[str]:
    lines = [line.strip() for line in below.split("\n") if line.strip()]
    if first_line.strip() or not all(line.startswith("- ") for line in lines):
        return []
    return [_as_written(line[2:]) for line in lines]


def _as_written(written: str) -> str:
    first_line, *below = written.split("\n")
    if re.fullmatch(r"[|>][+-]?", first_line.strip()):
        first_line = ""
    lines = [first_line, *(line for line in below if not line.startswith("#"))]
    text = " ".join(" ".join(lines).split())
    return text[1:-1] if _QUOTED.fullmatch(text) else text
