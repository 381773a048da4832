"""Rows for commands as new processes, with their index already built."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from huggingface_hub import hf_hub_download

from harness import internals
from harness.libraries import Bench, Library, language
from harness.rows import Row, Target, at_least, at_most
from harness.sets import CASES
from harness.timing import Cost, Process, processes_in_turns
from skillsift.encoding.runtime import GRAPH

_STARTS, _COMMAND_RUNS = 10, 3
_SLOW = 20  # seconds: a command that takes longer is run only once


def english_start(bench: Bench) -> Iterator[Row]:
    """skillsift route as a new process, beside semantic-router's start"""
    library, texts = bench.library_of(bench.small), bench.small.descriptions()
    ours, theirs = processes_in_turns(
        [
            (_route(library, request), _peer(bench, "start.py", texts=texts, request=request))
            for request in _requests(bench, english=True)
        ]
    )
    what, beside = _new_process(library, english=True), "semantic-router on fp32 ONNX, which embeds again"
    yield Row(what, "s", ours.seconds, beside, theirs.seconds, at_least(5), gain=True)
    yield Row("Its peak memory", "MB", ours.peaks, target=at_most(200))
    yield Row("Its peak memory", "MB", ours.peaks, "that peer's", theirs.peaks)


def chinese_start(bench: Bench) -> Iterator[Row]:
    """The same in Chinese, beside the model's plain start"""
    library = bench.library_of(bench.small)
    router = library.router()
    model = internals.model(router, english=False)
    files = {
        "graph": str(internals.model_folder(router, english=False) / GRAPH),
        "tokenizer": hf_hub_download(model, "tokenizer.json"),
    }
    ours, theirs = processes_in_turns(
        [
            (_route(library, request), _peer(bench, "plain_start.py", **files, request=request))
            for request in _requests(bench, english=False)
        ]
    )
    beside = f"{Path(model).name}, int8, on tokenizers and onnxruntime alone"
    yield Row(
        _new_process(library, english=False),
        "s",
        ours.seconds,
        beside,
        theirs.seconds,
        at_least(2),
        gain=True,
    )
    yield Row("Its peak memory", "MB", ours.peaks, "that plain start's", theirs.peaks, at_most(0.5))


def corpus_start(bench: Bench) -> Iterator[Row]:
    """The same on the corpus, beside the small library"""
    small = bench.library_of(bench.small)
    for english in (True, False):
        rounds = [
            (_route(bench.corpus, text), _route(small, text)) for text in _requests(bench, english=english)
        ]
        ours, base = processes_in_turns(rounds)
        what, target = _new_process(bench.corpus, english=english), at_most(2) if english else None
        yield from compared(what, ours, f"ourselves at {small.label}", base, target)


def commands(bench: Bench) -> Iterator[Row]:
    """list, show, lint, eval and tune as new processes"""
    sets = (bench.small, bench.large)
    for library in (*map(bench.library_of, sets), bench.corpus):
        first = library.router().skills[0].id
        for arguments in (["list"], ["show", first], ["lint"]):
            yield from _command(bench, library, arguments, library.label)
    for name in ("eval", "tune"):
        for benchmark in sets:
            library = bench.library_of(benchmark)
            label = f"{library.label}, {len(benchmark.cases):,} cases"
            yield from _command(bench, library, [name, "--cases", str(benchmark.folder / CASES)], label)


def compared(
    what: str, ours: Cost, beside: str, base: Cost, time: Target | None, memory: Target | None = None
) -> Iterator[Row]:
    yield Row(what, "s", ours.seconds, beside, base.seconds, time)
    yield Row("Its peak memory", "MB", ours.peaks, beside, base.peaks, memory)


def _command(bench: Bench, library: Library, arguments: Sequence[str], label: str) -> Iterator[Row]:
    process = library.process(*arguments)
    cost = process.run(offline=False)
    if cost.seconds[0] < _SLOW:
        cost = Cost.of([process.run() for _ in range(bench.count(_COMMAND_RUNS))])
    yield Row(f"`skillsift {arguments[0]}`, {label}", "s", cost.seconds)
    yield Row("Its peak memory", "MB", cost.peaks)


def _requests(bench: Bench, *, english: bool) -> list[str]:
    """With one to spare, for the round that is not counted."""
    return bench.requests([bench.small] if english else bench.sets(english=False), bench.count(_STARTS) + 1)


def _new_process(library: Library, *, english: bool) -> str:
    return f"`skillsift route` as a new process, {library.label}, {language(english)}"


def _route(library: Library, request: str) -> Process:
    return library.process("route", given=request)


def _peer(bench: Bench, script: str, **job: object) -> Process:
    return Process(bench.peers.command(script), bench.scratch, bench.peers.variables, json.dumps(job))
