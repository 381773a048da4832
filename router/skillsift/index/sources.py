"""Where a router's skills come from, and reading them again."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skillsift.catalog.discovery import scan
from skillsift.catalog.roots import default_roots
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, Problem
from skillsift.index.records import Reading, Readings, Record, read_entries
from skillsift.index.store import Store
from skillsift.settings import Settings, is_remote

Source = str | os.PathLike[str] | Skill

_IN_CODE = "code"


class Found(NamedTuple):
    records: list[Record]
    problems: list[Problem]


class Sources:
    def __init__(self, given: Source | Iterable[Source] | None, settings: Settings, progress: bool) -> None:
        items = _listed(given)
        self._in_code = list(_identified([item for item in items if isinstance(item, Skill)]))
        named = [_absolute(os.fspath(item)) for item in items if not isinstance(item, Skill)]
        self.roots = named if given is not None else list(settings.skills or default_roots(settings.project))
        # Roots that the project chose, not the user, may not link to anything outside it.
        self._within = settings.project if given is None and not settings.skills_are_trusted else None
        self._cache, self._progress = settings.cache, progress
        self._readings: Readings | None = None
        self._last_good: dict[str, Reading] = {}
        self._scan_problems: list[Problem] = []
        self.found = Found([], [])

        # A named index folder may travel with its project, so places within the project are relative.
        home = f"{settings.project}{os.sep}" if settings.index else "\0"
        identity = [root.removeprefix(home) for root in self.roots], [record.id for record in self._in_code]
        self.store = Store.of(identity, settings.index or settings.cache / "indexes")

    def read(self) -> Found:
        """Catch up with the files. Where none changed, this is the same object as before."""
        entries, problems = scan(self.roots, self._cache, within=self._within)
        readings = read_entries(entries, self._readings, self.store, self._progress)
        if readings is not self._readings or problems != self._scan_problems:
            self._readings, self._scan_problems = readings, problems
            self._last_good = {
                entry.path: _last_good(reading, self._last_good.get(entry.path))
                for entry, reading in readings.items()
            }
            records = [record for reading in self._last_good.values() for record in reading.records]
            unread = [problem for reading in readings.values() for problem in reading.problems]
            self.found = Found(records + self._in_code, problems + unread)
        return self.found


def _last_good(reading: Reading, before: Reading | None) -> Reading:
    """A broken or half-written edit keeps the last good version of each skill that it spoiled."""
    if before is None or before is reading or not before.records or _faults(reading) <= _faults(before):
        return reading
    if len(before.records) == 1 and len(reading.records) <= 1:
        return before
    read = {record.id for record in reading.records}
    lost = [record for record in before.records if record.id not in read]
    return Reading([*reading.records, *lost], before.problems)


def _faults(reading: Reading) -> set[object]:
    return {*reading.problems, *(record.id for record in reading.records if record.unfinished)}


def _listed(given: Source | Iterable[Source] | None) -> list[Source]:
    if given is None:
        return []
    one = isinstance(given, str | os.PathLike | Skill) or not isinstance(given, Iterable)
    items: list[Source] = [given] if one else list(given)  # type: ignore[list-item, arg-type]
    for item in items:
        if not isinstance(item, str | os.PathLike | Skill):
            raise InputError(
                f"Skills cannot be loaded from a {type(item).__name__}",
                "Give a folder, a catalogue file, a Skill or a @skill function, or a list of them.",
            )
    return items


def _absolute(root: str) -> str:
    return root if is_remote(root) else str(Path(root).expanduser().absolute())


def _identified(skills: Sequence[Skill]) -> Iterator[Record]:
    """Skills made in code, each with an id that does not depend on their order."""
    records = [Record.of(skill, skill.id.partition(":")[0] or _IN_CODE) for skill in skills]
    seen: Counter[str] = Counter()
    for record in sorted(records, key=lambda record: (record.id, record.name, record.digest)):
        first = record.id or f"{_IN_CODE}:{record.name}"
        seen[first] += 1
        unique = first if seen[first] == 1 else f"{first}#{seen[first]}"
        yield record._replace(id=unique, content=record.skill().model_copy(update={"id": unique}))
