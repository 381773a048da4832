"""A report's plots."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean, mode
from typing import TYPE_CHECKING

from skillsift.evaluation.charts import COLOURS, FAINT, GRID, INK, Axes, Canvas, Plot, colour_of, text_width
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.measures import MEASURES
from skillsift.evaluation.tables import Table, one_line

if TYPE_CHECKING:
    from skillsift.evaluation.report import Report

_BINS = 10
_STEPS = 100  # of the threshold
_CELL = 24  # pixels
_LABEL = 28  # columns


class Plots:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._scored = [each for each in report.headline if each.scores]

    def measures(self, others: Mapping[str, Report] | None = None, name: str = "skillsift") -> Plot:
        """Each share with its interval, beside those of any other reports."""
        reports = {name: self._report, **(others or {})}
        shares = [key for key, each in MEASURES.items() if each.is_share and self._report.counts[key]]
        band, top = 18 + 10 * len(reports), 40 + (18 * len(reports) if others else 0)
        bottom = top + band * len(shares)
        canvas, rows = Canvas(500, bottom + 34), []
        canvas.legend(76, 44, reports if others else ())
        for tick in range(0, 101, 20):
            canvas.line([(80 + 4 * tick, top), (80 + 4 * tick, bottom)], GRID, 1)
            canvas.text(80 + 4 * tick, bottom + 14, str(tick))
        for row, key in enumerate(shares):
            canvas.text(70, top + band * (row + 0.5), key, "end", fill=INK)
            for place, (label, report) in enumerate(reports.items()):
                if (span := report.intervals[key]) and (value := report.metrics[key]) is not None:
                    y = top + band * row + 14 + 10 * place
                    canvas.line([(80 + 4 * end, y) for end in span], colour_of(place))
                    canvas.dot((80 + 4 * value, y), colour_of(place), tip=f"{label}: {key} {value:.1f}")
                    rows.append((key, label, value, *span))
        return canvas.plot(
            Table("Measures, with 95% intervals", ("measure", "router", "value", "low", "high"), rows)
        )

    def reliability(self) -> Plot:
        """Whether a first skill that scores 0.7 is right seven times in ten, as on the diagonal."""
        bins = defaultdict(list)
        for each in self._scored:
            if each.case.expect or each.is_off_topic:  # in other cases the first skill was not judged
                bins[min(int(each.scores[0] * _BINS), _BINS - 1)].append(each)
        rows = [
            (
                100 * fmean(each.scores[0] for each in held),
                100 * fmean(each.is_hit for each in held),
                len(held),
            )
            for _, held in sorted(bins.items())
        ]
        total = sum(count for *_, count in rows)
        axes = Axes("the first skill's score (larger dots hold more cases)", "right, in percent")
        axes.line([axes.at(0, 0), axes.at(1, 100)], FAINT, 1, dashed=True)
        axes.line([axes.at(score / 100, right) for score, right, _ in rows], COLOURS[0], 1)
        for score, right, count in rows:
            tip = f"{count:,} cases score about {score / 100:.2f}; {right:.0f}% are right"
            axes.dot(axes.at(score / 100, right), COLOURS[0], 2.5 + 11 * (count / total) ** 0.5, tip)
        error = sum(abs(score - right) * count / total for score, right, count in rows)
        title = f"Reliability: scores are {error:.1f} points off" if rows else "Reliability: no scored cases"
        return axes.plot(Table(title, ("score %", "right %", "cases"), rows))

    def tradeoff(self) -> Plot:
        """`kept` and `quiet`, had the router abstained below each confidence."""
        names = [name for name in ("kept", "quiet") if MEASURES[name].values(self._scored)]
        curves = [_curve(name, self._scored, self._report.k) for name in names]
        thresholds = [step / _STEPS for step in range(_STEPS + 1)]
        axes = Axes("the confidence below which the router abstains", "percent")
        for place, curve in enumerate(curves):
            axes.line(map(axes.at, thresholds, curve, strict=True), colour_of(place))
        if names:
            now = mode(each.threshold or 0.0 for each in self._scored)
            axes.line([axes.at(now, 0), axes.at(now, 100)], INK, 1, dashed=True)
            axes.text(axes.at(now, 0)[0], 37, f"now {now:.2f}", fill=INK)
        axes.legend(*axes.at(0.63, 15), names)
        rows = list(zip((100 * each for each in thresholds), *curves, strict=True)) if names else []
        title = "Kept against quiet" if names else "Kept against quiet: no scored cases"
        return axes.plot(Table(title, ("threshold %", *names), rows))

    def confusion(self, count: int = 12) -> Plot:
        """Which skill ranked first for each expected one, among the `count` most confused skills."""
        pairs = self._report.confusions
        names = list(dict.fromkeys(name for pair in pairs for name in pair[:2]))[:count]
        cells: Counter[tuple[str, str]] = Counter(
            {(expected, first): times for expected, first, times in pairs}
        )
        cells.update((each.ranked[0], each.ranked[0]) for each in self._report.headline if each.is_hit)
        rows = [(expected, *(cells[expected, first] for first in names)) for expected in names]
        title = "The most confused skills" if names else "No skills are confused"
        return _heat_map(names, cells).plot(Table(title, ("expected", *names), rows))


def _heat_map(names: Sequence[str], cells: Counter[tuple[str, str]]) -> Canvas:
    labels = [one_line(name, _LABEL) for name in names]
    room, side = text_width(labels), _CELL * len(names)
    left, top = room + 44, 0.75 * room + 72
    canvas = Canvas(max(left + side + 0.7 * room, 500), top + side + 14)
    worst = max((times for (expected, first), times in cells.items() if expected != first), default=1)
    for (row, expected), (column, first) in product(enumerate(names), repeat=2):
        times, x, y = cells[expected, first], left + _CELL * column, top + _CELL * row
        colour = COLOURS[row != column] if times else GRID
        depth = 0.25 if row == column else 0.2 + 0.65 * times / worst
        tip = f"{expected} → {first}: {times}"
        canvas.add("rect", "", tip, x=x, y=y, width=_CELL - 1, height=_CELL - 1, fill=colour, opacity=depth)
        if times:
            canvas.text(x + _CELL / 2, y + _CELL / 2, str(times), fill=INK, pointer_events="none")
    for place, label in enumerate(labels):
        canvas.text(left - 8, top + _CELL * (place + 0.5), label, "end", fill=INK)
        canvas.text(left + _CELL * (place + 0.5), top - 10, label, "start", turn=-45, fill=INK)
    if names:
        canvas.text(16, top + side / 2, "expected", turn=-90)
        canvas.text(left + side / 2, 44, "ranked first")
    return canvas


def _curve(name: str, decisions: Sequence[Decision], k: int) -> list[float]:
    """A measure at each threshold. A refused request is taken to get the top k, once it is let through."""
    measure, steps = MEASURES[name], []
    for each in filter(measure.applies, decisions):
        confidence = each.confidence or 0.0
        was_refused = confidence < (each.threshold or 0.0)
        if was_refused and each.selected:  # a follow-up or a vague request, which no threshold stops
            confidence = 1.0
        let_through = replace(each, selected=each.ranked[:k]) if was_refused and not each.selected else each
        steps.append((confidence, *measure.values([let_through, replace(each, selected=())])))
    return [
        fmean(passed if confidence >= step / _STEPS else refused for confidence, passed, refused in steps)
        for step in range(_STEPS + 1)
    ]
