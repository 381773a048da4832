"""What the weights are fitted on: each set's cases, and the situations that the sets lack, made from them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness.sets import BenchmarkSet

from skillsift import Access, Case, Router, load_cases
from skillsift.encoding.models import ENGLISH
from skillsift.encoding.sentences import sentences
from skillsift.encoding.terms import is_english
from skillsift.index.library import Library
from skillsift.index.rows import Mask
from skillsift.index.snapshot import Snapshot
from skillsift.index.store import Store
from skillsift.routing.access import Eligibility
from skillsift.routing.request import Request
from skillsift.routing.signals import POOL, Gauge, Signals

_SMALL_SIZES, _DRAWS, _PER_LIBRARY = (1, 3, 10, 30), 8, 16
_LONG = 60
_IDLE = load_cases(Path(__file__).with_name("idle.yaml"))


class Sample(NamedTuple):
    situation: str  # "plain", "taught", "small", "idle" or "long"
    library: str  # the set that the skills come from
    origin: str  # and the request
    signals: Signals
    needed: Mask  # for each candidate
    expected: int  # how many skills; 0 for a request that needs none


class Asked(NamedTuple):
    origin: str
    case: Case


def samples(benchmark: BenchmarkSet, router: Router, sets: Sequence[BenchmarkSet]) -> Iterator[Sample]:
    chance = random.Random(benchmark.name)
    multilingual = router.settings.model != ENGLISH
    own = _judged(benchmark)
    others = [each for each in sets if each != benchmark]
    yield from _measured("plain", benchmark, router._selector.snapshot, own)

    wanting = [each for each in own if each.case.expect]
    lessons = set(chance.sample(wanting, len(wanting) // 3))
    taught = router.learned(each.case for each in lessons)._selector.snapshot
    yield from _measured("taught", benchmark, taught, [each for each in own if each not in lessons])

    strays = [_strays([each for each in others if each.english == english]) for english in (True, False)]
    for size in _SMALL_SIZES * _DRAWS:
        names = {name for each in chance.sample(wanting, size) for name in each.case.expect[:1]}
        served = [each for each in wanting if names.issuperset(each.case.expect)]
        asked = chance.sample(served, min(len(served), _PER_LIBRARY))
        for some in filter(None, strays):
            asked += chance.sample(some, _PER_LIBRARY // 2)
        yield from _measured("small", benchmark, _part(router, names), asked)

    idle = [Asked("idle", case) for case in _IDLE if multilingual or is_english(case.request)]
    yield from _measured("idle", benchmark, router._selector.snapshot, idle)

    pages = [Asked(benchmark.name, case) for case in _long_cases(wanting, others, chance)]
    yield from _measured("long", benchmark, router._selector.snapshot, pages)


def _judged(benchmark: BenchmarkSet) -> list[Asked]:
    return [Asked(benchmark.name, case) for case in benchmark.cases if case.expect or not case.reject]


def _strays(others: list[BenchmarkSet]) -> list[Asked]:
    """Other sets' requests, and their shortest clauses. A few skills drawn at random seldom serve them."""
    return [
        Asked(origin, Case(request=text, kind="negative"))
        for other in others
        for origin, case in _judged(other)
        for text in (case.request, min(Request.of(case.request).clauses, key=len, default=""))
    ]


def _part(router: Router, names: set[str]) -> Snapshot:
    """A library of these skills alone. It reuses the whole one's vectors."""
    library = Library([record for record in router.skills.records if record.name in names], {})
    return Snapshot(library, router.settings, Store(), False, router._selector.snapshot)


def _long_cases(wanting: list[Asked], others: list[BenchmarkSet], chance: random.Random) -> Iterator[Case]:
    """Several needs, each put in several ways, amid prose that asks for nothing."""
    by_need = defaultdict(list)
    for _, case in wanting:
        by_need[case.expect].append(case.request)
    prose = [
        sentence
        for other in others
        for record in other.records[:50]
        for sentence in sentences(record.get("body", ""))
        if 50 < len(sentence) < 200
        and sentence[0].isupper()
        and sentence.endswith(".")
        and sentence.isascii()
    ]
    prose = chance.sample(prose, min(len(prose), 200))
    for _ in range(_LONG if prose else 0):
        needs = chance.sample(sorted(by_need), chance.randint(1, 2))
        parts = [text for need in needs for text in by_need[need][: chance.randint(1, 3)]]
        parts += chance.choices(prose, k=chance.randint(2, 12))
        chance.shuffle(parts)
        yield Case(request="\n".join(parts), expect=tuple({name for need in needs for name in need}))


def _measured(
    situation: str, benchmark: BenchmarkSet, snapshot: Snapshot, asked: list[Asked]
) -> Iterator[Sample]:
    eligibility = Eligibility(snapshot.library, Access())
    for origin, case in asked:
        if (request := Request.of(case.request)).clauses:
            signals = Gauge(request, snapshot, eligibility, POOL).by_all()._replace(vectors=None)
            needed = np.isin(signals.rows, [snapshot.library.row(name) for name in case.expect])
            yield Sample(situation, benchmark.name, origin, signals, needed, len(case.expect))
