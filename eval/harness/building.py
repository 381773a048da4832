"""Rows for building an index: the first time, after an edit, and at scale."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from uuid import uuid4

from harness import internals
from harness.cold import compared
from harness.libraries import Bench, Library, shuffled, skill_files
from harness.rows import Row, at_least, at_most
from harness.timing import Cost, in_turns, seconds
from harness.warm import route_timer
from skillsift import Router
from skillsift.encoding.models import ENGLISH
from skillsift.files import read_text

_SAMPLE, _EDITS, _REQUESTS = 500, 5, 300
_MANY, _MOST = 10_000, 100_000
_DESCRIPTION = re.compile(rb"""^description:[\s"'>|+-]*""", re.MULTILINE)


def first_index(bench: Bench) -> Iterator[Row]:
    """The first index of the corpus, beside sentence-transformers"""
    ours, files = _first_index(bench), skill_files(bench.corpus.path)
    texts = [read_text(file) for file in shuffled(files)[: bench.count(_SAMPLE, 10)]]
    for model in dict.fromkeys([ENGLISH, internals.model(bench.corpus.router(), english=False)]):
        theirs = bench.peers.ask("embed.py", model=model, texts=texts) * len(files) / len(texts)
        beside = f"sentence-transformers, {Path(model).name}, scaled from {len(texts)} random skills"
        yield Row(f"First index, {bench.corpus.label}", "s", ours.seconds, beside, [theirs], at_most(1))
    yield Row("Its peak memory", "MB", ours.peaks)


def refresh(bench: Bench) -> Iterator[Row]:
    """A refresh after one edit in the corpus, beside the first index"""
    corpus, record = bench.corpus, _record(bench)
    first = Cost(*json.loads(record.read_text())) if record.exists() else _first_index(bench)
    files, router = shuffled(skill_files(corpus.path))[: bench.count(_EDITS)], corpus.router()
    router.warm()
    ways = {
        "in a running router": lambda: seconds(_refresh, router),
        "as a new process": lambda: corpus.process("index").run().seconds[0],
    }
    for way, catch_up in ways.items():
        taken = []
        for file in files:
            with _edited(file):
                taken.append(catch_up())
            router.refresh()
        what = f"Refresh after one edit, {corpus.label}, {way}"
        yield Row(what, "s", taken, "the first index", first.seconds, at_least(100), gain=True)


def scale(bench: Bench) -> Iterator[Row]:
    """100,000 synthetic skills, beside 10,000"""
    many, most = (bench.synthetic(bench.count(size)) for size in (_MANY, _MOST))
    base, linear = _built_anew(bench, many), at_most(_MOST / _MANY)
    yield from compared(
        f"First index, {most.label}", _built_anew(bench, most), many.label, base, linear, linear
    )

    requests = bench.requests([bench.small, bench.large], bench.count(_REQUESTS, 30))
    router = most.router()
    taken = in_turns(
        {"most": route_timer(router, requests), "many": route_timer(many.router(), requests)}, requests
    )
    yield Row(f"Warm route, {most.label}", "ms", taken["most"], many.label, taken["many"], at_most(3))
    starts = [library.process("route", given=requests[0]).run() for library in (most, many)]
    yield from compared(
        f"`skillsift route` as a new process, {most.label}", starts[0], many.label, starts[1], None, linear
    )

    found = _top_five(router, requests)
    with internals.exact_search():
        exact = _top_five(most.router(), requests)
    kept = fmean(len(ours & best) / len(best) for ours, best in zip(found, exact, strict=True) if best)
    yield Row(
        f"The exact top five kept, {most.label}, {len(requests)} requests", "%", [kept], target=at_least(99)
    )


def _top_five(router: Router, requests: list[str]) -> list[set[str]]:
    return [set(router.rank(request, 5).names) for request in requests]


def _first_index(bench: Bench) -> Cost:
    cost = _built_anew(bench, bench.corpus)
    _record(bench).write_text(json.dumps(cost))
    return cost


def _record(bench: Bench) -> Path:
    """Where the first index's cost waits for a later run of the refresh row."""
    return bench.scratch / f"first-index-{len(skill_files(bench.corpus.path))}.json"


def _built_anew(bench: Bench, library: Library) -> Cost:
    """Not counting what happens once for all libraries: converting the models and compiling bytecode."""
    bench.library_of(bench.small).process("index", "--language", "zh").run(offline=False)
    library.drop_index()
    return library.process("index").run()


def _refresh(router: Router) -> None:
    if not router.refresh():
        raise RuntimeError("The router did not notice the edit")


@contextmanager
def _edited(file: Path) -> Iterator[None]:
    """The description changes, so that the skill has to be embedded again."""
    before = file.read_bytes()
    file.write_bytes(_DESCRIPTION.sub(rf"\g<0>Take {uuid4().hex[:6]} ".encode(), before, 1) + b"\n")
    try:
        yield
    finally:
        file.write_bytes(before)
