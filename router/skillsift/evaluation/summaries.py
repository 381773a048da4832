"""Reports and diffs in words and tables, the same for the terminal, the notebook and the page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from skillsift.evaluation.decision import Decision
from skillsift.evaluation.measures import MEASURES
from skillsift.evaluation.tables import Table, one_line
from skillsift.routing.selection import Match

if TYPE_CHECKING:
    from skillsift.evaluation.diff import Change, Diff
    from skillsift.evaluation.report import Report

SHOWN = 10  # rows of a long table, in a terminal or a notebook

_REQUEST = 50  # columns
_NAMES = 2  # of a selection, in a table
_OF_A_GROUP = ("passed", "hit1", "recall5", "kept", "quiet", "clear", "vague")


def overview(report: Report) -> str:
    passed = sum(decision.passed for decision in report.headline)
    text = f"{passed:,} of {len(report.headline):,} cases pass."
    if learned := report.learned:
        passed = sum(decision.passed for decision in learned)
        text += (
            f" Of those that the router has learned from, which all must, {passed:,} of {len(learned):,} do."
        )
    if report.skipped:
        text += f" Skipped, as their skills are in every prompt: {report.skipped:,}."
    return text


def measures(report: Report) -> Table:
    rows = [
        (name, report.metrics[name], f"{span[0]:.1f} to {span[1]:.1f}", report.counts[name], measure.meaning)
        for name, measure in MEASURES.items()
        if (span := report.intervals[name])
    ]
    return Table(
        "Measures, with shares in percent", ("measure", "value", "95% interval", "cases", "what"), rows
    )


def groups(by: str, reports: Mapping[str, Report]) -> Table:
    """The groups with the most failures come first."""
    worst = sorted(reports.items(), key=lambda group: (-len(group[1].failures), -len(group[1].misses)))
    return _side_by_side(f"By {by}", by, dict(worst), _OF_A_GROUP)


def compare(reports: Mapping[str, Report]) -> Table:
    """Several reports' measures, one row each."""
    return _side_by_side("Compared", "router", reports, MEASURES)


def _side_by_side(title: str, label: str, reports: Mapping[str, Report], names: Iterable[str]) -> Table:
    shown = [name for name in names if any(report.counts[name] for report in reports.values())]
    rows = [
        (key, len(report.headline), *(report.metrics[name] for name in shown))
        for key, report in reports.items()
    ]
    return Table(title, (label, "cases", *shown), rows)


def confusions(report: Report) -> Table:
    return Table("Confused pairs", ("expected", "ranked first instead", "cases"), report.confusions)


def failures(report: Report) -> Table:
    rows = [(one_line(each.case.request, _REQUEST), verdict(each)) for each in report.failures]
    return Table("Failures", ("request", "what went wrong"), rows)


def misses(report: Report) -> Table:
    rows = [(one_line(each.case.request, _REQUEST), wanted(each), got(each)) for each in report.misses]
    return Table("Selected, but not first", ("request", "wanted", "got"), rows)


def uncovered(report: Report, count: int | None) -> str:
    names = report.uncovered
    more = f" and {len(names) - count:,} more" if count and len(names) > count else ""
    return one_line(f"No case expects these skills: {', '.join(names[:count])}{more}.") if names else ""


def costs(report: Report) -> list[str]:
    lines = []
    if latency := report.latency:
        lines.append(
            f"Latency: median {latency.median_ms:.1f} ms, 95th percentile {latency.p95_ms:.1f} ms "
            f"(requests: {latency.requests:,}; {latency.method})."
        )
    if tokens := report.tokens:
        lines.append(
            f"Tokens: about {tokens.prompt:,.0f} a request, {tokens.saved:,.0f} fewer than a full listing."
        )
    return lines


def verdict(decision: Decision) -> str:
    return f"must pass: {decision.failure}" if decision.learned else decision.failure


def wanted(decision: Decision) -> str:
    names = [*decision.case.expect, *(f"not {name}" for name in decision.case.reject)]
    return ", ".join(names) or ("no match" if decision.is_vague else "nothing")


def got(decision: Decision, count: int | None = _NAMES) -> str:
    more = len(decision.selected[count:]) if count else 0
    names = ", ".join(decision.selected[:count]) + (f" +{more}" if more else "")
    return f"unclear: {names}" if decision.outcome == "unclear" else names or "nothing"


def gate(decision: Decision) -> str:
    if decision.confidence is None or decision.threshold is None:
        return ""
    return f" (confidence {decision.confidence:.2f}, threshold {decision.threshold:.2f})"


def evidence(matches: Sequence[Match]) -> Table:
    rows = [
        (
            match.name,
            f"{match.score:.2f}",
            match.evidence.reason,
            ", ".join(match.evidence.terms[:8]),
            one_line(match.evidence.passage, 160),
        )
        for match in matches
    ]
    return Table("Evidence", ("skill", "score", "why", "shared words", "nearest passage"), rows)


def explained(report: Report, decision: Decision) -> str:
    """One failure in full."""
    case = decision.case
    lines = [one_line(f"{case.id} {case.request}", 200), verdict(decision)]
    lines += [f"after: {one_line(turn, 100)}" for turn in case.history[-2:]]
    lines.append(f"wanted {wanted(decision)}; got {got(decision, None)}{gate(decision)}")
    for name, score, why, words, _ in evidence(report.evidence(decision)).cells():
        lines.append(f"{name} {score}: {why}" + (f"; shared words: {words}" if words else ""))
    return "\n    ".join(map(one_line, lines))


def report_text(report: Report, count: int | None = SHOWN) -> str:
    """`count` limits each list; None shows all."""
    tables = [
        groups("kind", report.by_kind),
        groups("category", report.by_category),
        groups("skill", report.by_skill),
        confusions(report),
    ]
    failed = [explained(report, decision) for decision in report.failures[:count]]
    title = failures(report).first(count).title
    parts = [
        *(str(table) for table in (measures(report), *(each.first(count) for each in tables)) if table.rows),
        "\n  ".join([title, *failed]) if failed else "",
        uncovered(report, count),
        overview(report),
    ]
    return "\n\n".join(filter(None, parts))


def report_html(report: Report) -> str:
    tables = [table.first(SHOWN) for table in (failures(report), misses(report), confusions(report))]
    return _html([overview(report), measures(report), *tables, uncovered(report, SHOWN)])


def diff_verdict(diff: Diff) -> str:
    won, lost, common = len(diff.won), len(diff.lost), len(diff.common)
    if not common:
        text = "The reports have no case in common."
    elif not won + lost:
        text = f"No case of {common:,} was won or lost."
    else:
        size = "Within noise" if not diff.significant else "Better" if won > lost else "Worse"
        text = f"{size}: {won:,} won and {lost:,} lost, of {common:,} cases (p {_chance(diff.p)})."
    if others := len(diff.changed) - won - lost:
        text += f" Other selections that changed: {others:,}."
    left_out = ", ".join(f"{count:,} {why}" for why, count in diff.left_out.items() if count)
    return f"{text} Left out: {left_out}." if left_out else text


def diff_tables(diff: Diff, count: int | None) -> list[Table]:
    rows = [
        (name, shift.before, shift.after, f"{shift.delta:+.2f}", shift.up, shift.down, _chance(shift.p))
        for name, shift in diff.metrics.items()
        if shift.up or shift.down
    ]
    moved = Table("Measures that moved", ("measure", "before", "after", "change", "up", "down", "p"), rows)
    others = [pair for pair in diff.changed if pair.before.grade == pair.after.grade]
    lists = {"Lost": diff.lost, "Won": diff.won, "Otherwise changed": others}
    tables = [moved, *(_changes(title, changes).first(count) for title, changes in lists.items())]
    return [table for table in tables if table.rows]


def diff_text(diff: Diff, count: int | None = SHOWN) -> str:
    return "\n\n".join([*map(str, diff_tables(diff, count)), diff_verdict(diff)])


def diff_html(diff: Diff) -> str:
    return _html([diff_verdict(diff), *diff_tables(diff, SHOWN)])


def _changes(title: str, changes: Sequence[Change]) -> Table:
    rows = [
        (one_line(after.case.request, _REQUEST), wanted(after), got(before), got(after))
        for before, after in changes
    ]
    return Table(title, ("request", "wanted", "before", "after"), rows)


def _chance(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "< 0.001"


def _html(parts: Iterable[Table | str]) -> str:
    shown = (part for part in parts if (part.rows if isinstance(part, Table) else part))
    return "".join((Table(part, (), ()) if isinstance(part, str) else part)._repr_html_() for part in shown)
