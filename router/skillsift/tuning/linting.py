"""Lint: every rule, over a whole library."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from skillsift.catalog.cases import CasesError, own_cases
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, Problem, did_you_mean
from skillsift.evaluation.harness import Cases, gather_cases
from skillsift.index.documents import Document
from skillsift.routing.router import Router
from skillsift.tuning.conflicts import conflicts
from skillsift.tuning.findings import RULES, Finding, Findings
from skillsift.tuning.skill_rules import faults

_FEWEST_HOLDERS, _COMMON_SHARE, _ALWAYS_COMMON = 4, 1 / 3, 100  # skills that hold one tag


def lint(
    router: Router, cases: Cases | None = None, *, names: Iterable[str] = (), ignore: Iterable[str] = ()
) -> Findings:
    """What is wrong with a library, or the skills in `names`. `cases` only show which skills have some."""
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    for rule in ignored - RULES.keys():
        raise InputError(f"{rule!r} is not a rule", did_you_mean(rule, RULES) or f"Use: {', '.join(RULES)}.")
    linter = _Linter(router)
    chosen = {router.skills.label(name) for name in ([names] if isinstance(names, str) else names)}
    tested = [name for case in gather_cases(cases, router) for name in case.expect] if cases else []
    findings = [
        *map(_unreadable, router.problems),
        *linter.each_skill(tested, chosen),
        *linter.duplicate_names(),
        *linter.dependencies(),
        *linter.common_tags(),
        *(() if ignored >= {"conflict", "greedy"} else conflicts(router, linter.skills, linter.labels)),
    ]
    kept = (each for each in findings if each.rule not in ignored and (not chosen or chosen & {*each.skills}))
    return Findings(kept, sorted(chosen) or linter.labels)


def _unreadable(problem: Problem, *skills: str) -> Finding:
    return replace(Finding.of("unreadable", skills, problem.cause, problem.file), remedy=problem.remedy)


class _Linter:
    def __init__(self, router: Router) -> None:
        self.library = router.skills
        self.skills = list(self.library)
        self.labels = [self.library.label(skill.id) for skill in self.skills]

    def finding(self, rule: str, rows: Sequence[int], message: str) -> Finding:
        return Finding.of(rule, [self.labels[row] for row in rows], message, self.skills[rows[0]].path)

    def each_skill(self, tested: Iterable[str], chosen: set[str]) -> Iterator[Finding]:
        has_cases = {*self.library.lessons, *(row for name in tested for row in self.library.rows(name))}
        for row, skill in enumerate(self.skills):
            if chosen and self.labels[row] not in chosen:
                continue
            yield from (self.finding(rule, [row], message) for rule, message in faults(skill))
            if not _states_a_boundary(skill):
                yield self.finding("no-boundary", [row], "it does not say what it is not for")
            try:
                if not (own_cases([skill]) or skill.examples or skill.sample_calls or row in has_cases):
                    yield self.finding("no-examples", [row], "it has no examples and no cases")
            except CasesError as error:
                yield _unreadable(error.problems[0], self.labels[row])

    def duplicate_names(self) -> Iterator[Finding]:
        for rows in self.library.by_name.values():
            if len(rows) > 1:
                message = f"{len(rows)} skills are named {self.skills[rows[0]].name!r}"
                yield self.finding("duplicate-name", rows, message)

    def dependencies(self) -> Iterator[Finding]:
        needs: dict[int, list[int]] = {}
        for row, skill in enumerate(self.skills):
            for name in dict.fromkeys(skill.requires + skill.dependencies):
                needs.setdefault(row, []).extend(rows := self.library.rows(name))
                if not rows:
                    yield self.finding(
                        "missing-dependency", [row], f"it needs {name!r}, which is no skill here"
                    )
        while cycle := _cycle(needs):
            yield self.finding(
                "circular-dependency", cycle[:-1], " needs ".join(self.labels[row] for row in cycle)
            )
            needs[cycle[0]].remove(cycle[1])

    def common_tags(self) -> Iterator[Finding]:
        holders = defaultdict(list)
        for row, skill in enumerate(self.skills):
            for tag in dict.fromkeys(map(str.casefold, skill.tags)):
                holders[tag].append(row)
        least = max(_FEWEST_HOLDERS, min(_COMMON_SHARE * len(self.skills), _ALWAYS_COMMON))
        for tag, rows in holders.items():
            if len(rows) >= least:
                message = f"the tag {tag!r} is on {len(rows):,} of {len(self.skills):,} skills"
                yield self.finding("common-tag", rows, message)


def _states_a_boundary(skill: Skill) -> bool:
    return bool(skill.not_for or Document(skill).boundaries)


def _cycle(needs: dict[int, list[int]]) -> list[int]:
    """Rows of which each needs the next, and the last is the first."""
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
