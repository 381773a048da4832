"""Reading and writing users' files: bytes to text, YAML and JSON within limits, atomic writes."""

import codecs
import json
import math
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from skillsift.errors import InputError, LimitError, Problem, StorageError

MAX_BYTES = 256 << 20
MAX_YAML_CHARACTERS = 16 << 20
MAX_NESTING = 64
MAX_ALIASED = 1 << 20  # characters that a document's aliases may repeat

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp950", "cp1252"]
_BOMS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)
_NOT_ASCII = bytes(range(128, 256))
_CONSTANTS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_YAML_LEAD = re.compile(r"^[ \xa0-]*+(?:[\w-]++:\xa0)?", re.MULTILINE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class TextFile(NamedTuple):
    """A file's text with its line ends as saved, and how to save it the same way again."""

    text: str
    encoding: str
    bom: bytes

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.encoding)


def read_file(path: Path, limit: int = MAX_BYTES) -> TextFile:
    return _decoded(_read_bytes(path, limit), path)


def read_appended(path: Path) -> str:
    """The text of a JSONL file in which a killed writer may have left a line cut off inside a character."""
    lines = _read_bytes(path, MAX_BYTES).split(b"\n")
    whole = (line.rstrip(_NOT_ASCII) if line.startswith(b'{"') else line for line in lines)
    return _decoded(b"\n".join(whole), path).text


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file's text, whatever its encoding, with every line ending in a line feed."""
    return read_file(path, limit).text.replace("\r\n", "\n").replace("\r", "\n")


def read_data(path: Path, limit: int = MAX_BYTES) -> Any:
    """The JSON values in a JSON or YAML file; a list of them for JSONL."""
    text, suffix = read_text(path, limit), path.suffix.lower()
    if suffix == ".jsonl":
        return [parse_json(line, path, number) for number, line in _numbered_lines(text)]
    return parse_json(text, path) if suffix == ".json" else parse_yaml(text, path)


def parse_json_lines(text: str, file: object = "") -> tuple[dict[str, Any], list[Problem]]:
    """The values of the sound lines, under "line 1" and so on, and a problem for each other line."""
    if re.match(r"\s*\[", text):  # one list, saved under the wrong suffix
        with suppress(InputError):
            return {f"record {number}": item for number, item in enumerate(parse_json(text), 1)}, []
    values, problems = {}, []
    for number, line in _numbered_lines(text):
        try:
            values[f"line {number}"] = parse_json(line, file, number)
        except InputError as error:
            problems.append(error.problem)
    return values, problems


def parse_json(text: str, file: object = "", first_line: int = 1) -> Any:
    try:
        data = json.loads(text, strict=False, parse_constant=str, parse_float=_finite)
    except json.JSONDecodeError as error:
        cause = f"line {first_line + error.lineno - 1} is not valid JSON ({error.msg}, column {error.colno})"
        remedy = "Correct that line: JSON has no comments, code fences or trailing commas."
        if error.msg == "Extra data" and first_line == 1:
            remedy = "Make the records one list, or put one on each line of a .jsonl file."
        raise InputError(cause if text.strip() else "is empty", remedy, file) from None
    except ValueError:
        raise LimitError("holds a number with thousands of digits", "Put it in quotes.", file) from None
    except RecursionError:
        raise _too_deep(file) from None
    if text.count("[") + text.count("{") > MAX_NESTING:
        _check_nesting(data, file)
    if _SURROGATE.search(text):  # half a pair can be neither printed nor stored
        return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    return data


def parse_yaml(text: str, file: object = "", first_line: int = 1) -> Any:
    """YAML as JSON values. What a number or a date would not print back as (1.10, 007) stays text."""
    import yaml

    if len(text) > MAX_YAML_CHARACTERS:
        raise LimitError(
            f"holds over {MAX_YAML_CHARACTERS >> 20} MB of YAML", "Split it, or use JSONL.", file
        )
    if "\xa0" in text:  # text pasted from a web page
        text = _YAML_LEAD.sub(lambda lead: lead[0].replace("\xa0", " "), text)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return _YamlValues(yaml.parse(text.encode(errors="replace"), loader), file, first_line).document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # a newer libyaml looks ahead, and has a limit of its own
            raise _too_deep(file) from None
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        remedy = "Indent with spaces, and put quotes round any value that holds ': '."
        if text.lstrip().startswith("```"):
            remedy = "Remove the code fence."
        raise InputError(f"line {line} is not valid YAML ({error.problem})", remedy, file) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode(errors="replace").count(b"\n", 0, error.position)
        raise InputError(f"line {line} holds a control character", "Remove it.", file) from None


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all: across a crash, and if `durable` a power cut too."""
    path = path.resolve()  # replace a link's target, not the link
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                yield stream
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with other processes that change this file."""
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            yield
    except OSError as error:
        raise unwritable(path, error) from error


def append_line(path: Path, line: str, *, durable: bool = False) -> None:
    """Add a line to a private UTF-8 file. A line torn by a crash spoils no other."""
    with locked(path), open(path, "a+b", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        size = stream.tell()
        stream.seek(max(size - 1, 0))
        left = (b"" if stream.read(1) in (b"", b"\n") else b"\n") + line.encode(errors="replace") + b"\n"
        try:
            while left:
                left = left[stream.write(left) :]
        except OSError:
            stream.truncate(size)
            raise
        if durable:
            os.fsync(stream.fileno())


def unwritable(path: Path, error: OSError) -> StorageError:
    remedy = "Free some disk space or check the folder's permissions; what the file held is unchanged."
    return StorageError(f"cannot be written ({error.strerror})", remedy, path)


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size  # 0 for a pipe
            raw = b"" if size > limit else stream.read() if size else stream.read(limit + 1)
    except OSError as error:
        remedy = "Check the path and the file's permissions."
        raise InputError(f"cannot be read ({error.strerror})", remedy, path) from None
    if max(size, len(raw)) > limit:
        raise LimitError(f"is larger than {limit / (1 << 20):g} MB", "Split it into smaller files.", path)
    return raw


def _decoded(raw: bytes, path: Path) -> TextFile:
    from charset_normalizer import from_bytes

    # No reading is ruled out for looking messy: real UTF-8 full of symbols and diagrams often does.
    readings = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    if best is None or str(best).count("\0", 0, 100) > 2:
        raise InputError("is not text in a known encoding", "Save it as UTF-8.", path)
    bom = next((mark for mark in _BOMS if raw.startswith(mark)), b"")
    order = ("_le" if bom.startswith(codecs.BOM_UTF16_LE) else "_be") if bom else ""
    encoding = best.encoding + order if best.encoding in ("utf_16", "utf_32") else best.encoding
    return TextFile(str(best).lstrip("\ufeff"), encoding, bom)


def _numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. `splitlines` would also break at characters that JSON strings hold."""
    return ((number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip())


def _finite(written: str) -> float | str:
    return number if math.isfinite(number := float(written)) else written


def _too_deep(file: object) -> LimitError:
    return LimitError(f"is nested more than {MAX_NESTING} levels deep", "Flatten it.", file)


def _check_nesting(data: Any, file: object) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        holders = [value for value in level if isinstance(value, dict | list)]
        if not holders:
            return
        level = [item for held in holders for item in (held.values() if isinstance(held, dict) else held)]
    raise _too_deep(file)


class _YamlValues:
    """Values from the parser's events. PyYAML's own composer has no limits, and crashes on deep nesting."""

    def __init__(self, events: Iterator[Any], file: object, first_line: int) -> None:
        self.events, self.file, self.first_line = events, file, first_line
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = self.aliased = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if _kind(event) == "DocumentStart" and (value := self.value(next(self.events), 0)) is not None:
                if found is not None:
                    raise self.invalid(event, "starts a second document", "Remove the '---' line.")
                found = value
        if self.aliased:
            _check_nesting(found, self.file)
        return found

    def value(self, event: Any, depth: int) -> Any:
        kind, before = _kind(event), self.size
        if kind == "Alias":
            return self.alias(event)
        self.size += 1
        if kind == "Scalar":
            self.size += len(event.value)
            value = event.value if event.style or event.tag else _plain(event.value)
        elif depth >= MAX_NESTING:
            raise _too_deep(self.file)
        elif kind == "SequenceStart":
            value = [self.value(item, depth + 1) for item in self.children()]
        else:
            value = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self.children():
            if _kind(event) != "Scalar":
                raise self.invalid(event, "has a key that is not text", "Put quotes round the value.")
            if event.value in own:
                raise self.invalid(event, f"repeats the key {event.value!r}", "Keep one of them.")
            own[event.value] = self.value(next(self.events), depth)
        merged = own.pop("<<", None)
        bases = [
            base for base in (merged if isinstance(merged, list) else [merged]) if isinstance(base, dict)
        ]
        return {key: value for layer in (*bases[::-1], own) for key, value in layer.items()} if bases else own

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.invalid(event, f"uses the unknown alias *{event.anchor}", "Put quotes round it.")
        value, size = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            raise LimitError(f"has aliases that repeat over {MAX_ALIASED >> 20} MB", "Use fewer.", self.file)
        return value

    def children(self) -> Iterator[Any]:
        while not _kind(event := next(self.events)).endswith("End"):
            yield event

    def invalid(self, event: Any, cause: str, remedy: str) -> InputError:
        return InputError(f"line {self.first_line + event.start_mark.line} {cause}", remedy, self.file)


def _kind(event: object) -> str:
    return type(event).__name__.removesuffix("Event")


def _plain(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] else int(text)
        return value if str(value) == text else text
    return _CONSTANTS.get(text, text)
