"""skillsift eval"""

import re
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_text
from skillsift.errors import InputError
from skillsift.evaluation import Diff, Report, evaluate, summaries
from skillsift.evaluation.rivals import evaluate_rivals
from skillsift.evaluation.thresholds import parse_limits
from skillsift.files import read_text
from skillsift.routing.access import Access

_OPENINGS = {"--save": r'(?s).*"decisions": ?\[', "--html": r"(?i)<!doctype html", "--junit": r"<\?xml"}


def command(
    *,
    cases: Annotated[tuple[Path, ...], Parameter(consume_multiple=True)] = (),
    k: Annotated[int, Parameter(name=["-k", "--k"])] = 5,
    at_least: Annotated[tuple[str, ...], Parameter(name="--min")] = (),
    at_most: Annotated[tuple[str, ...], Parameter(name="--max")] = (),
    baseline: Path | None = None,
    save: Path | None = None,
    html: Path | None = None,
    junit: Path | None = None,
    compare: bool = False,
    enable: tuple[str, ...] = (),
    beta: bool = False,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> int:
    """Measure routing on labelled requests. Exits with 1 if a threshold or a must-pass case fails.

    Args:
        cases: Files or folders of cases. Without any, the cases in the skills' own folders.
        k: The most skills to pick (5).
        at_least: A measure's lowest value, as in hit1=80. Repeatable.
        at_most: A measure's highest value, as in size=3.2, or with --baseline lost=0. Repeatable.
        baseline: Show what changed since this baseline.
        save: Write this run as a baseline.
        html: Write a page with plots.
        junit: Write JUnit XML.
        compare: Also score keywords alone, vectors alone and the plain recipe.
        enable: A manual skill that may be picked. Repeatable; patterns such as '*' work.
        beta: Include skills in beta.
        everything: Print every row and failure, not the first ten.
    """
    limits = parse_limits(at_least), parse_limits(at_most)
    _keep_apart({"--save": save, "--html": html, "--junit": junit})
    before = Report.load(baseline) if baseline else None
    router, access = library.router(), Access(enable=enable, beta=beta)
    report = evaluate(router, cases or None, k=k, access=access)
    others = evaluate_rivals(router, [each.case for each in report.decisions], k, access) if compare else {}
    diff = report.diff(before) if before else None
    breaches = report.breaches(*limits, diff)
    if save:
        report.save(save)
    if junit:
        report.save_junit(junit, breaches)
    if html:
        report.save_html(html, diff=diff, breaches=breaches, others=others)
    if json:
        compared = {name: other.metrics for name, other in others.items()}
        print_json(
            report.as_dict() | {"diff": diff and diff.as_dict(), "compared": compared, "breaches": breaches}
        )
    else:
        _print_report(report, diff, others, None if everything else summaries.SHOWN)
    sys.stdout.flush()
    for breach in breaches:
        print(f"failed: {breach}", file=sys.stderr)
    return 1 if breaches else 0


def _keep_apart(outputs: dict[str, Path | None]) -> None:
    """An output replaces only its own kind: a slip must not cost the user their cases, skills or baseline."""
    taken = set()
    for flag, path in outputs.items():
        if path is None:
            continue
        text = read_text(path).lstrip() if path.is_file() else ""
        if path.resolve() in taken or (text and not re.match(_OPENINGS[flag], text)):
            raise InputError(
                f"holds something else, and {flag} would overwrite it", "Name another file.", path
            )
        taken.add(path.resolve())


def _print_report(report: Report, diff: Diff | None, others: dict[str, Report], count: int | None) -> None:
    print_text("\n".join([summaries.report_text(report, count), *summaries.costs(report)]))
    if others:
        print_text(f"\n{summaries.compare({'skillsift': report} | others)}")
    if diff:
        print_text(f"\n{summaries.diff_text(diff, count)}")
