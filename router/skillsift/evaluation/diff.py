"""What changed between two reports, on the cases that they have in common."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from skillsift.catalog.case import Case
from skillsift.evaluation import exports, summaries
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.measures import MEASURES, sign_test

NOISE = 0.05  # a p-value from here up


class Change(NamedTuple):
    before: Decision
    after: Decision

    @property
    def case(self) -> Case:
        return self.after.case


class Shift(NamedTuple):
    """One measure, before and after."""

    before: float
    after: float
    up: int  # cases
    down: int

    @property
    def delta(self) -> float:
        return self.after - self.before

    @property
    def p(self) -> float:
        return sign_test(self.up, self.down)

    @property
    def significant(self) -> bool:
        return self.p < NOISE and (self.up - self.down) * self.delta > 0


class Diff:
    """Cases that either router has learned from are left out, so that remembering is never a gain."""

    def __init__(self, before: Sequence[Decision], after: Sequence[Decision]) -> None:
        earlier = {_identity(decision): decision for decision in before}
        later = {_identity(decision) for decision in after}
        both = [Change(earlier[key], each) for each in after if (key := _identity(each)) in earlier]
        self.common = [pair for pair in both if not (pair.before.learned or pair.after.learned)]
        self.left_out = {
            "added": len(after) - len(both),
            "removed": sum(_identity(decision) not in later for decision in before),
            "learned": len(both) - len(self.common),
        }

    @cached_property
    def won(self) -> list[Change]:
        """Cases that now pass, or that now have an expected skill first."""
        return [pair for pair in self.common if pair.after.grade > pair.before.grade]

    @cached_property
    def lost(self) -> list[Change]:
        return [pair for pair in self.common if pair.after.grade < pair.before.grade]

    @cached_property
    def changed(self) -> list[Change]:
        """Every case that was won or lost, or whose outcome or selection is another."""
        return [pair for pair in self.common if _gist(pair.before) != _gist(pair.after)]

    @cached_property
    def metrics(self) -> dict[str, Shift]:
        """The measures that have cases."""
        shifts = {}
        for name, measure in MEASURES.items():
            before = measure.values(pair.before for pair in self.common)
            after = measure.values(pair.after for pair in self.common)
            if before:
                steps = [new - old for old, new in zip(before, after, strict=True)]
                up, down = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
                shifts[name] = Shift(sum(before) / len(before), sum(after) / len(after), up, down)
        return shifts

    @property
    def p(self) -> float:
        """The chance that noise alone would split the won and the lost this unevenly."""
        return sign_test(len(self.won), len(self.lost))

    @property
    def significant(self) -> bool:
        return self.p < NOISE

    def as_dict(self) -> dict[str, Any]:
        return exports.diff_record(self)

    def __str__(self) -> str:
        return summaries.diff_text(self)

    def __repr__(self) -> str:
        return f"<Diff {summaries.diff_verdict(self)}>"

    def _repr_html_(self) -> str:
        return summaries.diff_html(self)


def _identity(decision: Decision) -> object:
    case = decision.case
    return case.request, case.history, frozenset(case.expect), frozenset(case.reject), decision.is_vague


def _gist(decision: Decision) -> object:
    return decision.grade, decision.outcome, decision.selected
