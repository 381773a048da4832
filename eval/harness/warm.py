"""Rows for a router that is already running."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import internals
from harness.libraries import Bench, Library, language
from harness.rows import Row, Target, at_least, at_most
from harness.sets import BenchmarkSet
from harness.timing import Timer, in_turns, seconds
from skillsift import Router, load_cases
from skillsift.encoding.models import ENGLISH
from skillsift.encoding.sentences import sentences
from skillsift.routing.request import Request

LONG_CASES = Path(__file__).resolve().parents[1] / "cases" / "long.yaml"

_REQUESTS, _TRIAL, _BATCH, _REPEATS = 400, 20, 1000, 3


def beside_peer(bench: Bench) -> Iterator[Row]:
    """Warm route, beside semantic-router"""
    yield from _beside_peer(bench, bench.small, at_least(2.5), ["fp32 ONNX"])
    yield from _beside_peer(bench, bench.large, at_least(10), ["fp32 ONNX", "PyTorch"])


def beside_encoder(bench: Bench) -> Iterator[Row]:
    """Warm route, beside one bare pass of our encoder"""
    count = bench.count(_REQUESTS, 30)
    for benchmark in (bench.small, bench.large, *bench.sets(english=False)):
        requests = bench.requests([benchmark], count)
        yield from _beside_encoder(bench.library_of(benchmark), requests, benchmark.english)
    for english in (True, False):
        yield from _beside_encoder(bench.corpus, bench.requests(bench.sets(english=english), count), english)


def long_requests(bench: Bench) -> Iterator[Row]:
    """Warm route on page-long requests"""
    requests = [case.request for case in load_cases(LONG_CASES)]
    what = f"page-long requests (median {median(map(len, requests)):,.0f} characters)"
    for library in (bench.library_of(bench.small), bench.library_of(bench.large), bench.corpus):
        timer = route_timer(library.router(), requests)
        yield Row(f"Warm route, {library.label}, {what}", "ms", timer(requests * bench.count(_REPEATS)))


def batches(bench: Bench) -> Iterator[Row]:
    """A batch of requests, beside one at a time"""
    count = bench.count(_BATCH, 30)
    for benchmark in (bench.small, bench.large):
        own, others = bench.requests([benchmark], count), bench.requests(bench.sets(english=True), count)
        requests = list(dict.fromkeys(own + others))[:count]
        library = bench.library_of(benchmark)
        router, together, singly = library.router(), [], []
        timer = route_timer(router, requests)
        for _ in range(bench.count(_REPEATS)):
            singly.append(sum(timer(requests)))
            router.forget()
            together.append(seconds(router.route_many, requests))
        what = f"A batch of {len(requests):,} requests, {library.label}"
        yield Row(what, "s", together, "one at a time", singly, at_least(1.5), gain=True)


def route_timer(router: Router, expected: list[str]) -> Timer:
    """Nothing is remembered from one request to the next. The models that `expected` needs are loaded."""
    for english in {Request.of(text).english for text in expected}:
        router.warm(multilingual=not english)

    def uncached(request: str) -> float:
        router.forget()
        return seconds(router.route, request)

    return lambda requests: list(map(uncached, requests))


def _beside_peer(bench: Bench, benchmark: BenchmarkSet, target: Target, judged: list[str]) -> Iterator[Row]:
    """The target is against the fastest of the `judged` backends."""
    drawn, library = (
        bench.requests([benchmark], bench.count(_REQUESTS, 30) + _TRIAL),
        bench.library_of(benchmark),
    )
    trial, requests = drawn[:_TRIAL], drawn[_TRIAL:]
    ours = route_timer(library.router(), trial)
    with bench.peers.conversation("warm.py") as ask:
        setups = ask(model=ENGLISH, texts=benchmark.descriptions(), trial=trial)
        theirs = {name: lambda turn, name=name: ask(backend=name, requests=turn) for name in setups}
        taken = in_turns({"ours": ours, **theirs}, requests)
    for kind, times in _by_length(requests, taken):
        rival = min((median(times[name]), name) for name in judged)[1]
        for name, setup in setups.items():
            what, beside = f"Warm route, {library.label}, {kind}", f"semantic-router on {name} ({setup})"
            yield Row(
                what, "ms", times["ours"], beside, times[name], target if name == rival else None, gain=True
            )


def _beside_encoder(library: Library, requests: list[str], english: bool) -> Iterator[Row]:
    router = library.router()
    ours, backend = route_timer(router, requests), internals.backend(router, english=english)
    taken = in_turns(
        {"ours": ours, "bare": lambda turn: [seconds(backend, [text], "query") for text in turn]}, requests
    )
    beside = f"one pass of {Path(internals.model(router, english=english)).name}"
    for kind, times in _by_length(requests, taken):
        what = f"Warm route, {library.label}, {language(english)}, {kind}"
        yield Row(what, "ms", times["ours"], beside, times["bare"], at_most(1.5))


def _by_length(
    requests: list[str], taken: dict[str, list[float]]
) -> Iterator[tuple[str, dict[str, list[float]]]]:
    yield "all requests", taken
    if short := [place for place, text in enumerate(requests) if len(sentences(text)) == 1]:
        yield "one sentence", {name: [times[place] for place in short] for name, times in taken.items()}
