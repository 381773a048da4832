"""Reports for other programs: JSON, JUnit XML and rows for a DataFrame."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skillsift.evaluation import summaries
from skillsift.evaluation.baselines import FORMAT, decision_record
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.measures import MEASURES
from skillsift.evaluation.tables import one_line

if TYPE_CHECKING:
    from skillsift.evaluation.diff import Change, Diff
    from skillsift.evaluation.report import Report


def report_record(report: Report) -> dict[str, Any]:
    """It has every field of a baseline, and so can serve as one."""
    failures = [
        decision_record(each)
        | {
            "failure": each.failure,
            "evidence": [match.as_dict(explain=True) for match in report.evidence(each)],
        }
        for each in report.failures
    ]
    return {
        "metrics": report.metrics,
        "intervals": {name: span and list(span) for name, span in report.intervals.items()},
        "counts": report.counts,
        "cases": len(report.headline),
        "learned": {"cases": len(report.learned), "passed": sum(each.passed for each in report.learned)},
        "skipped": report.skipped,
        "tokens": report.tokens and report.tokens._asdict(),
        "latency": report.latency and report.latency._asdict(),
        "by_kind": _groups(report.by_kind),
        "by_category": _groups(report.by_category),
        "by_skill": _groups(report.by_skill),
        "confusions": [
            dict(zip(("expected", "first", "cases"), each, strict=True)) for each in report.confusions
        ],
        "uncovered": report.uncovered,
        "failures": failures,
        "format": FORMAT,
        "k": report.k,
        "decisions": [decision_record(each) for each in report.decisions],
    }


def _groups(reports: Mapping[str, Report]) -> dict[str, Any]:
    return {key: {"cases": len(report.headline)} | report.metrics for key, report in reports.items()}


def diff_record(diff: Diff) -> dict[str, Any]:
    def changes(pairs: Sequence[Change]) -> list[dict[str, Any]]:
        return [{"before": decision_record(old), "after": decision_record(new)} for old, new in pairs]

    return {
        "cases": len(diff.common),
        "left_out": diff.left_out,
        "p": diff.p,
        "significant": diff.significant,
        "metrics": {
            name: shift._asdict() | {"delta": shift.delta, "p": shift.p, "significant": shift.significant}
            for name, shift in diff.metrics.items()
        },
        "won": changes(diff.won),
        "lost": changes(diff.lost),
        "changed": changes(diff.changed),
    }


def decision_row(decision: Decision) -> dict[str, Any]:
    """A measure's column holds this case's part in it, so that the column's mean is the measure."""
    return {
        **decision.case.model_dump(),
        "outcome": decision.outcome,
        "selected": decision.selected,
        "ranked": decision.ranked,
        "score": decision.scores[0] if decision.scores else None,
        "confidence": decision.confidence,
        "learned": decision.learned,
        **{name: measure.mean([decision]) for name, measure in MEASURES.items()},
        "passed": decision.passed,
        "failure": decision.failure,
    }


def junit(report: Report, breaches: Sequence[str]) -> str:
    root = Element("testsuites", name="skillsift")
    for name, decisions in {"cases": report.headline, "must-pass": report.learned}.items():
        tests = [
            (
                f"{number}: {each.case.id or one_line(each.case.request, 80)}",
                each.failure,
                summaries.explained(report, each) if each.failure else "",
            )
            for number, each in enumerate(decisions, 1)
        ]
        _add_suite(root, name, tests)
    _add_suite(root, "thresholds", [(breach, breach, "") for breach in breaches])
    for count in ("tests", "failures"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_suite(root: Element, name: str, tests: Sequence[tuple[str, str, str]]) -> None:
    if not tests:
        return
    failed = sum(bool(failure) for _, failure, _ in tests)
    suite = SubElement(root, "testsuite", name=name, tests=str(len(tests)), failures=str(failed), errors="0")
    for title, failure, detail in tests:
        test = SubElement(suite, "testcase", classname=f"skillsift.{name}", name=one_line(title))
        if failure:
            SubElement(test, "failure", message=one_line(failure)).text = detail
