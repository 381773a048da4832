"""The measures. Each gives a value for the cases that it is about, and None for the others."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

from skillsift.evaluation.decision import DEPTH, Decision

Metrics = dict[str, float | None]

_Z = NormalDist().inv_cdf(0.975)


class Measure(NamedTuple):
    meaning: str
    applies: Callable[[Decision], object]
    value: Callable[[Decision], float]
    is_share: bool = True  # in percent, and more is better

    def values(self, decisions: Iterable[Decision]) -> list[float]:
        scale = 100.0 if self.is_share else 1.0
        return [scale * self.value(decision) for decision in decisions if self.applies(decision)]

    def mean(self, decisions: Iterable[Decision]) -> float | None:
        values = self.values(decisions)
        return fmean(values) if values else None

    def interval(self, decisions: Iterable[Decision]) -> tuple[float, float] | None:
        """At 95%. Wilson's, which errs on the wide side where a case can score between 0 and 1."""
        values = self.values(decisions)
        if not values:
            return None
        mean, count = fmean(values), len(values)
        if not self.is_share:
            margin = _Z * stdev(values) / math.sqrt(count) if count > 1 else 0.0
            return max(mean - margin, 0.0), mean + margin
        share, pull = mean / 100, _Z**2 / count
        centre = (share + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return max(100 * (centre - margin), 0.0), min(100 * (centre + margin), 100.0)


def _expects(decision: Decision) -> object:
    return decision.case.expect


def _share(decision: Decision, names: Sequence[str]) -> float:
    return sum(name in names for name in decision.case.expect) / len(decision.case.expect)


def _places(decision: Decision) -> list[int]:
    return [place for place, name in enumerate(decision.ranked[:DEPTH], 1) if name in decision.case.expect]


def _reciprocal_rank(decision: Decision) -> float:
    places = _places(decision)
    return 1 / places[0] if places else 0.0


def _ndcg(decision: Decision) -> float:
    def gain(places: Iterable[int]) -> float:
        return sum(1 / math.log2(place + 1) for place in places)

    return gain(_places(decision)) / gain(range(1, min(len(decision.case.expect), DEPTH) + 1))


MEASURES = {
    "hit1": Measure("the first skill is an expected one", _expects, lambda each: each.is_hit),
    "recall5": Measure(
        "expected skills among the first five", _expects, lambda each: _share(each, each.ranked[:5])
    ),
    "kept": Measure("expected skills in the selection", _expects, lambda each: _share(each, each.selected)),
    "size": Measure("skills selected, on average", _expects, lambda each: len(each.selected), is_share=False),
    "quiet": Measure(
        "nothing is selected where nothing is needed",
        lambda each: each.is_off_topic,
        lambda each: not each.selected,
    ),
    "clear": Measure(
        "no rejected skill comes first", lambda each: each.case.reject, lambda each: each.is_clear
    ),
    "vague": Measure(
        "a vague request is no match", lambda each: each.is_vague, lambda each: each.outcome != "match"
    ),
    "mrr": Measure(f"mean reciprocal rank, to depth {DEPTH}", _expects, _reciprocal_rank),
    "ndcg": Measure(f"normalised discounted cumulative gain, to depth {DEPTH}", _expects, _ndcg),
    "passed": Measure("cases that pass", lambda _: True, lambda each: each.passed),
}


def metrics(decisions: Sequence[Decision]) -> Metrics:
    """None for a measure that has no cases."""
    return {name: measure.mean(decisions) for name, measure in MEASURES.items()}


def sign_test(better: int, worse: int) -> float:
    """The chance of a split at least this uneven, were each changed case a toss of a coin (exact McNemar)."""
    count, ways, tail = better + worse, 1, 0
    for fewer in range(min(better, worse) + 1):
        tail += ways
        ways = ways * (count - fewer) // (fewer + 1)
    return min(2 * tail / (1 << count), 1.0)
