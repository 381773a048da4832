"""skillsift lint"""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_table, print_text, shorten
from skillsift.tuning.findings import Findings
from skillsift.tuning.linting import lint

_LOWEST = 5


def command(
    *names: str,
    cases: tuple[Path, ...] = (),
    ignore: tuple[str, ...] = (),
    strict: bool = False,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 10,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> int:
    """Find faults and conflicts in the skills. The exit status is 1 if there is an error.

    Args:
        names: Report on these skills only.
        cases: Cases kept outside the skills' folders, so that their skills count as having some. Repeatable.
        ignore: A rule to leave out. Repeatable.
        strict: Fail on warnings too.
        limit: The most findings to print (10). JSON has them all.
    """
    findings = lint(library.router(), cases, names=names, ignore=ignore)
    print_json(findings.as_dict()) if json else _print_findings(findings, limit)
    return int(bool(findings.counts["error"] or (strict and findings.counts["warning"])))


def _print_findings(findings: Findings, limit: int) -> None:
    for finding in findings.worst(limit):
        print_text(f"{finding.severity} [{finding.rule}] {shorten(', '.join(finding.skills), 90)}".rstrip())
        file = finding.file.removeprefix(f"{Path.cwd()}{os.sep}")
        lines = (file, shorten(finding.message, 400), finding.remedy)
        print_text("".join(f"    {line}\n" for line in lines if line))
    if len(findings) > limit:
        rules = Counter((finding.severity, finding.rule) for finding in findings)
        title = f"{len(findings) - limit:,} more: name a skill, or use --limit or --json. In all:"
        print_table(("severity", "rule", "findings"), [(*rule, f"{n:,}") for rule, n in rules.items()], title)
    if lowest := [f"{name} {score}" for name, score in findings.scores.items() if score < 100][:_LOWEST]:
        print_text(f"Lowest scores, of 100: {', '.join(lowest)}")
    print_text(findings.summary)
