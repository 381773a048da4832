"""One line of the speed table: our figure, what it stands beside, and the target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from harness import tables

Unit = Literal["ms", "s", "MB", "%"]

HEADER = tables.header(
    ["what", "n", "median", "p95", "beside", "median", "p95", "ratio", "target", "met"], left=(0, 4, 8, 9)
)

_PER_BASE_UNIT = {"ms": 1e3, "s": 1.0, "MB": 1e-6, "%": 100.0}
_FOR_P95 = 20  # measurements


class Target(NamedTuple):
    """For the ratio; in a row that stands beside nothing, for our own figure."""

    bound: Literal["at least", "at most"]
    value: float

    def is_met(self, figure: float) -> bool:
        return figure >= self.value if self.bound == "at least" else figure <= self.value


def at_least(value: float) -> Target:
    return Target("at least", value)


def at_most(value: float) -> Target:
    return Target("at most", value)


@dataclass(frozen=True)
class Row:
    what: str
    unit: Unit
    ours: Sequence[float]  # seconds, bytes or shares
    beside: str = ""
    theirs: Sequence[float] = ()
    target: Target | None = None
    gain: bool = False  # the ratio is theirs to ours, rather than ours to theirs

    @property
    def ratio(self) -> float | None:
        if not self.theirs:
            return None
        cost = float(np.median(self.ours) / np.median(self.theirs))
        return 1 / cost if self.gain else cost

    @property
    def met(self) -> bool | None:
        return self.target and self.target.is_met(self.ratio or self._summary(self.ours)["median"])

    def as_dict(self) -> dict[str, object]:
        return {
            "what": self.what,
            "unit": self.unit,
            "n": len(self.ours),
            "ours": self._summary(self.ours),
            "beside": self.beside,
            "theirs": self._summary(self.theirs),
            "ratio": self.ratio,
            "target": self.target and self.target._asdict(),
            "met": self.met,
        }

    def __str__(self) -> str:
        ratio = f"{_rounded(self.ratio)}× as {'fast' if self.gain else 'much'}" if self.ratio else ""
        unit = "×" if self.theirs else f" {self.unit}"
        target = f"{self.target.bound} {self.target.value:g}{unit}" if self.target else ""
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        ours, theirs = self._cells(self.ours), self._cells(self.theirs)
        return tables.line([self.what, str(len(self.ours)), *ours, self.beside, *theirs, ratio, target, met])

    def _summary(self, sample: Sequence[float]) -> dict[str, float]:
        needs = {"median": (50, 1), "p95": (95, _FOR_P95)}
        return {
            name: float(np.percentile(sample, rank)) * _PER_BASE_UNIT[self.unit]
            for name, (rank, fewest) in needs.items()
            if len(sample) >= fewest
        }

    def _cells(self, sample: Sequence[float]) -> list[str]:
        summary = self._summary(sample)
        return [
            f"{_rounded(summary[name])} {self.unit}" if name in summary else "" for name in ("median", "p95")
        ]


def _rounded(figure: float) -> str:
    return f"{figure:,.{0 if figure >= 100 else 1 if figure >= 10 else 2}f}"
