"""The skills that a router chooses among: one row each, in order of id, with edits and lessons applied."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from skillsift.catalog.naming import tool_name
from skillsift.catalog.overlay import Edit
from skillsift.catalog.skill import Skill
from skillsift.errors import UnknownSkillError, did_you_mean
from skillsift.index.documents import Document
from skillsift.index.records import Record

_PARSED = 2048  # skills kept as objects

_log = logging.getLogger("skillsift")


class Library(Sequence[Skill]):
    """Immutable: `edited` and `taught` give a new one."""

    def __init__(self, records: Iterable[Record], pins: Mapping[str, str]) -> None:
        self.records = sorted(_current(records, pins), key=lambda record: record.id)
        self.lessons: Mapping[int, tuple[str, ...]] = {}
        self._parsed: dict[int, Skill] = {}
        self.by_id = {record.id: row for row, record in enumerate(self.records)}
        self.by_name: dict[str, list[int]] = {}
        for row, record in enumerate(self.records):
            self.by_name.setdefault(record.name.casefold(), []).append(row)

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Skill]:
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, row: int) -> Skill: ...
    @overload
    def __getitem__(self, row: slice) -> list[Skill]: ...
    def __getitem__(self, row: int | slice) -> Skill | list[Skill]:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        if (skill := self._parsed.get(row)) is None:
            if len(self._parsed) >= _PARSED:
                self._parsed.clear()
            skill = self._parsed[row] = self.records[row].skill()
        return skill

    def __repr__(self) -> str:
        return f"<Library of {len(self):,} skills>"

    def document(self, row: int, *, lessons: bool = True) -> Document:
        return Document(self.records[row].skill(), self.lessons.get(row, ()) if lessons else ())

    def keys(self) -> NDArray[np.uint64]:
        """For each row, a hash of all that is indexed of it."""
        keys = np.array([record.digest for record in self.records], dtype=np.uint64)
        for row, lessons in self.lessons.items():
            keys[row] ^= np.uint64(xxh3_64_intdigest(json.dumps(lessons).encode()))
        return keys

    def tool_name(self, row: int) -> str:
        record = self.records[row]
        return tool_name(record.name, record.id, unique=len(self.rows(record.name)) == 1)

    def label(self, name: str) -> str:
        """What to call a skill in a file or a report: its name where that is unique, else its id."""
        record = self.records[self.row(name)]
        return record.name if len(self.rows(record.name)) == 1 else record.id

    def rows(self, name: str) -> list[int]:
        """Every row that an id, a name or a tool name stands for. Case matters only to tell names apart."""
        if name in self.by_id:
            return [self.by_id[name]]
        if rows := self.by_name.get(name.casefold()):
            return [row for row in rows if self.records[row].name == name] or rows
        return [self._by_tool_name[name]] if name in self._by_tool_name else []

    def row(self, name: str, visible: NDArray[np.bool_] | None = None) -> int:
        """The one row that the name stands for. Errors mention only visible skills."""
        rows = [row for row in self.rows(name) if visible is None or visible[row]]
        if len(rows) > 1:
            ids = ", ".join(self.records[row].id for row in rows)
            raise UnknownSkillError(f"{len(rows)} skills are named {name!r}", f"Use one of their ids: {ids}")
        if not rows:
            names = (
                record.name for row, record in enumerate(self.records) if visible is None or visible[row]
            )
            remedy = did_you_mean(name[:200], names) or "`skillsift list` shows the names."
            raise UnknownSkillError(f"No skill is named {name[:200]!r}", remedy)
        return rows[0]

    def edited(self, edits: Iterable[tuple[int, Edit]]) -> Library:
        changed = copy(self)
        changed.records, changed._parsed = list(self.records), dict(self._parsed)
        for row, edit in edits:
            record = changed.records[row]
            changed._parsed.pop(row, None)
            changed.records[row] = Record.of(edit.apply(record.skill()), record.source)
        return changed

    def taught(self, lessons: Mapping[int, tuple[str, ...]]) -> Library:
        """With labelled requests for some rows. They are searched, but are no part of any `Skill`."""
        changed = copy(self)
        changed.lessons = lessons
        return changed

    @cached_property
    def english(self) -> bool:
        return all(record.english for record in self.records)

    @cached_property
    def _by_tool_name(self) -> dict[str, int]:
        return {self.tool_name(row): row for row in range(len(self))}


def _current(records: Iterable[Record], pins: Mapping[str, str]) -> Iterator[Record]:
    """One of each set of identical copies, and of a skill's versions within one source."""
    by_name = defaultdict(list)
    for record in records:
        by_name[record.name].append(record)
    for name in pins.keys() - by_name.keys():
        if meant := did_you_mean(name, by_name):  # else it is a pin for another library
            _log.warning("The pin on %r names no skill, so it has no effect. %s", name, meant)
    for name, namesakes in by_name.items():
        if len(namesakes) == 1 and name not in pins:
            yield namesakes[0]
            continue
        by_source = defaultdict(list)
        for record in _distinct(namesakes):
            by_source[record.source].append(record)
        pin = pins.get(name)
        if pin is not None and not _in_use(namesakes, pin):
            known = ", ".join(sorted({record.version or "none" for record in namesakes}))
            raise UnknownSkillError(f"{name!r} has no version {pin}", f"Pin one of these: {known}.")
        for versions in by_source.values():
            yield from _in_use(versions, pin) or _in_use(versions, None)


def _distinct(namesakes: list[Record]) -> Iterable[Record]:
    firsts: dict[int, Record] = {}
    for record in namesakes:
        firsts.setdefault(record.digest, record)
    return firsts.values()


def _in_use(versions: list[Record], pin: str | None) -> list[Record]:
    if pin is not None:
        return [record for record in versions if _number(record.version) == _number(pin)]
    numbered = [record for record in versions if record.version]
    best = max(map(_preference, numbered), default=None)
    return [record for record in versions if not record.version or _preference(record) == best]


def _preference(record: Record) -> tuple[bool, bool, tuple[int, ...], str]:
    release, rest = _number(record.version)
    return record.status == "stable", not rest, release, rest


def _number(version: str) -> tuple[tuple[int, ...], str]:
    """The release numbers, and what follows them in a pre-release."""
    release, rest = re.findall(r"^v?([0-9.]{0,40})([^+]*)", version.strip().lower())[0]
    return tuple(int(part) for part in re.sub(r"(\.0+)+$", "", release).split(".") if part), rest
