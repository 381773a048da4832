"""Fitting one library's weights and abstention point."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from skillsift.evaluation.decision import Decision
from skillsift.routing.calibration import Calibration

_FACTORS = (0.5, 0.7, 1.4, 2.0)
_THRESHOLDS = [step / 20 for step in range(1, 20)]
_FEWEST = 10  # cases that need a skill, and cases that need none, before the threshold may move
_HEAVIEST = 3  # cases that need no skill are usually few, so each may count for this many
_SURE = 2.0  # standard errors


def merits(decisions: Sequence[Decision]) -> NDArray[np.float64]:
    """For each case, a point for passing and one for the right skill in first place."""
    off_topic = sum(each.is_off_topic for each in decisions)
    weight = min(max((len(decisions) - off_topic) / max(off_topic, 1), 1), _HEAVIEST)
    points = [each.passed * (weight if each.is_off_topic else 1) + each.is_hit for each in decisions]
    return np.array(points, dtype=np.float64) * [not each.learned for each in decisions]


class Fitting:
    """Tries calibrations on all the cases once. The best for any part of them is then a matter of sums."""

    def __init__(
        self,
        start: Calibration,
        decisions: Sequence[Decision],
        decide: Callable[[Calibration], Sequence[Decision]],
    ) -> None:
        """`decisions` are those under `start`, and `decide` gives them under another calibration."""
        off_topic = sum(each.is_off_topic for each in decisions)
        may_move = min(off_topic, sum(bool(each.case.expect) for each in decisions)) >= _FEWEST
        tried = {start: merits(decisions)}
        for weights in _weights(start):
            if not may_move:
                tried[weights] = merits(decide(weights))
                continue
            never_abstaining = decide(weights.model_copy(update={"threshold": 0.0}))
            for threshold in _THRESHOLDS:
                gated = [_gated(each, threshold) for each in never_abstaining]
                tried.setdefault(weights.model_copy(update={"threshold": threshold}), merits(gated))
        self._calibrations = list(tried)
        self._gains = np.array(list(tried.values())) - tried[start]

    def best(self, places: Sequence[int]) -> Calibration | None:
        """The calibration that these cases favour, if by more than chance would."""
        gains = self._gains[:, places]
        assured = gains.sum(axis=1) - _SURE * np.sqrt((gains * gains).sum(axis=1))
        return self._calibrations[assured.argmax()] if assured.max() > 0 else None


def _weights(start: Calibration) -> list[Calibration]:
    scaled = (
        start.model_copy(update={name: round(min(getattr(start, name) * factor, 100), 2)})
        for name in ("keywords", "vectors")
        for factor in _FACTORS
    )
    return [start, *scaled]


def _gated(decision: Decision, threshold: float) -> Decision:
    if decision.case.history or decision.confidence is None or decision.confidence >= threshold:
        return decision
    return decision if decision.outcome == "unclear" else replace(decision, outcome="none", selected=())
