"""The limits that a report must keep to, for CI."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from skillsift.errors import InputError, did_you_mean
from skillsift.evaluation.measures import MEASURES

if TYPE_CHECKING:
    from skillsift.evaluation.diff import Diff
    from skillsift.evaluation.report import Report

Limits = Mapping[str, float]

_NAMES = (*MEASURES, "lost")
_ROUNDING = 1e-9


def parse_limits(texts: Iterable[str]) -> dict[str, float]:
    """From "hit1=80" or "hit1=80,quiet=90%"."""
    limits = {}
    for part in (part for text in texts for part in re.split(r"[,，;]", text)):
        name, _, number = part.partition("=")
        try:
            limits[name.strip().lower().replace("@", "")] = float(number.strip().removesuffix("%"))
        except ValueError:
            raise InputError(f"{part!r} is not a threshold", "Write MEASURE=NUMBER, as in hit1=80.") from None
    _check(limits)
    return limits


def breaches(report: Report, at_least: Limits, at_most: Limits, diff: Diff | None) -> list[str]:
    values = dict(report.metrics)
    if diff:
        values["lost"] = len(diff.lost) if diff.common else None
    found = []
    for limits, sign, side in ((at_least, 1, "below"), (at_most, -1, "above")):
        _check(limits)
        for name, limit in limits.items():
            if name not in values:
                raise InputError(f"{name!r} needs a baseline", "Give one to compare with.")
            if (value := values[name]) is None:
                found.append(f"{name} has a threshold, but no cases")
            elif sign * (value - limit) < -_ROUNDING:
                found.append(f"{name} is {round(value, 2):g}, {side} {limit:g}")
    if failed := sum(not decision.passed for decision in report.learned):
        found.append(f"{failed:,} of {len(report.learned):,} must-pass cases failed")
    return found


def _check(limits: Limits) -> None:
    for name, limit in limits.items():
        if name not in _NAMES:
            remedy = did_you_mean(name, _NAMES) or f"Use one of: {', '.join(_NAMES)}."
            raise InputError(f"{name!r} is not a measure", remedy)
        if not 0 <= limit < math.inf:
            raise InputError(f"The threshold for {name} is {limit:g}", "Give a number of 0 or more.")
        # A fraction would be a gate that never closes.
        if name in MEASURES and MEASURES[name].is_share and (0 < limit <= 1 or limit > 100):
            raise InputError(f"The threshold for {name} is {limit:g}", "Shares are in percent, as in 80.")
