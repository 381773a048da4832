"""The libraries that are timed, and the requests that they are asked."""

import json
import lzma
import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from harness.peers import Peers
from harness.script import settings_in
from harness.sets import CASES, SKILLS, BenchmarkSet, write_lines
from harness.timing import Process
from skillsift import Router, Settings
from skillsift.encoding.terms import is_english
from skillsift.errors import InputError
from skillsift.routing.request import Request

SMALL, LARGE = 199, 4076  # skills; the sets nearest in size serve


@dataclass(frozen=True)
class Library:
    label: str
    path: Path
    settings: Settings

    def router(self) -> Router:
        return Router.load(self.path, settings=self.settings, progress=False)

    def process(self, *arguments: str | Path, given: str = "") -> Process:
        command = [Path(sys.executable).with_name("skillsift"), *arguments, "--skills", self.path]
        return Process(command, self.settings.project, {"SKILLSIFT_INDEX": str(self.settings.index)}, given)

    def drop_index(self) -> None:
        shutil.rmtree(str(self.settings.index), ignore_errors=True)


@dataclass(frozen=True)
class Bench:
    """All that the rows draw on. Nothing is unpacked or indexed until a row asks for it."""

    given_sets: list[BenchmarkSet]
    given_corpus: Path
    peers: Peers
    scratch: Path
    shrink: int  # libraries and counts are divided by this

    def count(self, full: int, fewest: int = 1) -> int:
        return max(full // self.shrink, fewest)

    def library(self, path: Path, label: str) -> Library:
        name = path.parent.name if path.name == SKILLS else path.stem
        return Library(label, path, settings_in(self.scratch, name))

    def library_of(self, benchmark: BenchmarkSet) -> Library:
        return self.library(benchmark.folder / SKILLS, f"{len(benchmark.records):,} skills")

    def sets(self, *, english: bool) -> list[BenchmarkSet]:
        return [self._shrunk(each) for each in self._in_language(english)]

    @cached_property
    def small(self) -> BenchmarkSet:
        return self._nearest(SMALL)

    @cached_property
    def large(self) -> BenchmarkSet:
        return self._nearest(LARGE)

    def requests(self, sets: Sequence[BenchmarkSet], count: int) -> list[str]:
        """Distinct ones in each set's own language, drawn evenly from the sets."""
        pools = [
            shuffled([text for text in each.requests if Request.of(text).english == each.english])
            for each in sets
        ]
        return list(dict.fromkeys(text for row in zip_longest(*pools) for text in row if text))[:count]

    @cached_property
    def corpus(self) -> Library:
        """Always a copy, because one of its skills gets edited."""
        folder = self.scratch / "corpus"
        origin, source = folder.with_suffix(".origin"), self.given_corpus.resolve(strict=True)
        stamp = f"{source} {source.stat().st_mtime_ns} {self.shrink}"
        if not origin.exists() or origin.read_text() != stamp:
            origin.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            for place, content in sorted(_corpus_files(source))[:: self.shrink]:
                if not (file := (folder / place).resolve()).is_relative_to(folder):
                    raise InputError(f"the path {place} leads out of the corpus", "Remove it.", source)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            origin.write_text(stamp)
        return self.library(folder, f"{len(skill_files(folder)):,} skill folders")

    def synthetic(self, count: int) -> Library:
        """Skills of one short sentence, each the start of one description and the end of another."""
        summaries = [record["description"] for each in self._in_language(True) for record in each.records]
        phrases = [words for text in summaries if len(words := _plain_words(text)) >= 4]
        chance, made = random.Random(count), dict[str, None]()
        for _ in range(count * 20):
            first, second = chance.choices(phrases, k=2)
            made[" ".join([*first[: chance.randint(3, 6)], *second[-chance.randint(3, 6) :]])] = None
            if len(made) == count:
                break
        path = self.scratch / f"synthetic-{count}.jsonl"
        write_lines(path, [{"name": f"s{place}", "description": text} for place, text in enumerate(made)])
        return self.library(path, f"{len(made):,} skills")

    def _in_language(self, english: bool) -> list[BenchmarkSet]:
        if found := [each for each in self.given_sets if each.english == english]:
            return found
        raise InputError(f"No set is in {language(english)}", "Add one, or choose other rows with --only.")

    def _nearest(self, size: int) -> BenchmarkSet:
        return self._shrunk(min(self._in_language(True), key=lambda each: abs(len(each.records) - size)))

    def _shrunk(self, benchmark: BenchmarkSet) -> BenchmarkSet:
        if self.shrink == 1:
            return benchmark
        folder = self.scratch / "shrunk" / f"{benchmark.name}-{self.shrink}"
        records = benchmark.records[:: self.shrink]
        names = {record["name"] for record in records}
        # A request whose skills are gone now needs none, and can still be timed.
        cases = [
            case.model_dump()
            if names >= {*case.expect, *case.reject}
            else {"request": case.request, "kind": "negative"}
            for case in benchmark.cases[:: min(self.shrink, 5)]
        ]
        write_lines(folder / SKILLS, records)
        write_lines(folder / CASES, cases)
        return BenchmarkSet(folder)


def language(english: bool) -> str:
    return "English" if english else "Chinese"


def shuffled[T](items: Sequence[T]) -> list[T]:
    return random.Random(0).sample(items, len(items))


def skill_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.name.lower() == "skill.md")


def _corpus_files(source: Path) -> Iterator[tuple[Path, bytes]]:
    if source.is_dir():
        yield from ((file.relative_to(source), file.read_bytes()) for file in skill_files(source))
        return
    try:
        with lzma.open(source) as lines:
            yield from (
                (Path(each["repo"], each["path"]), each["text"].encode()) for each in map(json.loads, lines)
            )
    except (lzma.LZMAError, EOFError, ValueError, KeyError) as error:
        remedy = 'Give a folder of skills, or a .jsonl.xz file of {"repo", "path", "text"}.'
        raise InputError(f"is no corpus ({error})", remedy, source) from None


def _plain_words(description: str) -> list[str]:
    """Those of its first sentence. With no full stop and no "not for", a skill is one passage."""
    words = description.split(". ")[0].lower().replace(",", "").rstrip(".").split()
    return [word for word in words if word.isalpha() and is_english(word) and word not in ("not", "never")]
