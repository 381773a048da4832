"""Skills as last read, kept so that a start or a refresh parses only the files that changed."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from skillsift.catalog.discovery import Entry
from skillsift.catalog.skill import UNFINISHED, Skill, Status, Tier
from skillsift.encoding.terms import estimate_tokens, is_english
from skillsift.errors import Problem
from skillsift.index.store import Arrays, Store
from skillsift.progress import working

_PART = "records"
_PLACE = {"id", "path", "folder", "category", "repairs"}  # these can differ between identical copies


class Record(NamedTuple):
    """What routing needs to know of every skill, and the skill itself, parsed only when it is asked for."""

    id: str
    name: str
    source: str
    version: str
    status: Status
    tier: Tier
    category: str
    english: bool
    tokens: int  # of its name, description and location, in a prompt
    unfinished: bool  # lacks its front matter or the end of it, as a half-written file does
    digest: int  # of its content, wherever it lies
    content: Skill | memoryview

    @classmethod
    def of(cls, skill: Skill, source: str) -> Record:
        content = json.dumps(skill.model_dump(mode="json", exclude=_PLACE, exclude_defaults=True))
        tokens = estimate_tokens(f"{skill.name}{skill.description}{skill.path or ''}")
        english = is_english(skill.description or skill.name)
        unfinished = not set(skill.repairs).isdisjoint(UNFINISHED)
        facts = (skill.version, skill.status, skill.tier, skill.category, english, tokens, unfinished)
        return cls(skill.id, skill.name, source, *facts, xxh3_64_intdigest(content.encode()), skill)

    def skill(self) -> Skill:
        if isinstance(self.content, Skill):
            return self.content
        return Skill.model_validate(json.loads(bytes(self.content)))


class Reading(NamedTuple):
    """What one entry gave."""

    records: Sequence[Record]
    problems: Sequence[Problem]


Readings = Mapping[Entry, Reading]


def read_entries(entries: Sequence[Entry], known: Readings | None, store: Store, progress: bool) -> Readings:
    """A reading of each entry: from `known` or the store where its files are unchanged."""
    known = _unpack(store.load(_PART)) if known is None else known
    changed = [entry for entry in entries if entry not in known]
    if not changed and len(known) == len(entries):
        return known
    fresh = {}
    with working(progress, "Reading skills", len(changed)) as advance:
        for entry in changed:
            fresh[entry] = _read(entry)
            advance(1)
    readings = {entry: fresh[entry] if entry in fresh else known[entry] for entry in entries}
    with store.locked():
        store.save(_PART, _pack(readings))
    return readings


def _read(entry: Entry) -> Reading:
    from skillsift.catalog.reading import read

    skills, problems = read(entry)
    records = [
        Record.of(skill, entry.source)._replace(
            content=memoryview(json.dumps(skill.model_dump(mode="json", exclude_defaults=True)).encode())
        )
        for skill in skills
    ]
    return Reading(records, problems)


def _pack(readings: Readings) -> Arrays:
    records = [record for reading in readings.values() for record in reading.records]
    contents = [record.content for record in records if isinstance(record.content, memoryview)]
    table = {
        "entries": [(entry, len(reading.records), reading.problems) for entry, reading in readings.items()],
        "records": [record[:-1] for record in records],
    }
    return {
        "table": np.frombuffer(json.dumps(table).encode(), np.uint8),
        "starts": np.array([0, *accumulate(map(len, contents))]),
        "contents": np.frombuffer(b"".join(contents), np.uint8),
    }


def _unpack(arrays: Arrays | None) -> Readings:
    if arrays is None:
        return {}
    table, starts, contents = (
        json.loads(arrays["table"].tobytes()),
        arrays["starts"].tolist(),
        arrays["contents"].data,
    )
    records = [
        Record._make([*facts, contents[start:end]])
        for facts, start, end in zip(table["records"], starts, starts[1:], strict=False)
    ]
    readings, first = {}, 0
    for entry, count, problems in table["entries"]:
        readings[Entry._make(entry)] = Reading(
            records[first : first + count], [Problem(*p) for p in problems]
        )
        first += count
    return readings
