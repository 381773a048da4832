"""Benchmark sets: folders that hold skills.jsonl and cases.jsonl."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from skillsift import Case, load_cases
from skillsift.encoding.terms import is_english
from skillsift.errors import InputError
from skillsift.files import read_text

SKILLS, CASES = "skills.jsonl", "cases.jsonl"


@dataclass(frozen=True)
class BenchmarkSet:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in read_text(self.folder / SKILLS).split("\n") if line.strip()]

    @cached_property
    def cases(self) -> list[Case]:
        return list(load_cases(self.folder / CASES))

    @cached_property
    def requests(self) -> list[str]:
        return list(dict.fromkeys(case.request for case in self.cases))

    @cached_property
    def english(self) -> bool:
        return sum(map(is_english, self.requests)) * 2 > len(self.requests)

    def descriptions(self) -> dict[str, str]:
        """Each skill's text for a peer, in brief."""
        return {record["name"]: _summary(record) for record in self.records}

    def full_texts(self) -> dict[str, str]:
        return {record["name"]: " ".join(filter(None, _parts(record))) for record in self.records}


def find_sets(folder: Path) -> list[BenchmarkSet]:
    """The sets in a folder, or the one that it is, smallest first."""
    sets = [BenchmarkSet(file.parent) for file in sorted(folder.resolve().rglob(SKILLS))]
    if not sets:
        raise InputError("holds no benchmark set", f"A set is a folder with {SKILLS} and {CASES}.", folder)
    return sorted(sets, key=lambda each: len(each.records))


def write_lines(path: Path, records: list[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def _summary(record: dict[str, Any]) -> str:
    return f"{record['name'].replace('_', ' ').replace('-', ' ')}: {record['description']}"


def _parts(record: dict[str, Any]) -> Iterator[str]:
    yield _summary(record)
    yield from record.get("tags", ())
    yield record.get("body", "")
    for name, field in record.get("input_schema", {}).get("properties", {}).items():
        yield f"{name} {field.get('description', '')}"
