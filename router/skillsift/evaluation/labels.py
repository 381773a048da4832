"""Cases' names for skills, checked against a library."""

from collections.abc import Iterable, Sequence

from skillsift.catalog.case import Case
from skillsift.catalog.cases import CasesError
from skillsift.errors import Problem, UnknownSkillError
from skillsift.index.library import Library

_SUGGESTED = 20  # unknown names; a suggestion searches the whole library


class Labels(dict[str, str]):
    """Any name, id or tool name of a skill, to the one label that reports use."""

    def __init__(self, library: Library) -> None:
        self.library = library

    def __missing__(self, name: str) -> str:
        label = self[name] = self.library.label(name)
        return label

    def cases(self, cases: Sequence[Case]) -> list[Case]:
        """The cases in labels, less the `always` skills, which no request can gain or lose."""
        self._check(cases)
        records = self.library.records
        always = {self[record.id] for record in records if record.tier == "always"}
        judged = []
        for case in cases:
            expect, reject = self._of(case.expect, always), self._of(case.reject, always)
            if (expect, reject) == (case.expect, case.reject):
                judged.append(case)
            elif expect or reject:
                judged.append(case.model_copy(update={"expect": expect, "reject": reject}))
        return judged

    def _of(self, names: Iterable[str], without: set[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self[name] for name in names if self[name] not in without))

    def _check(self, cases: Sequence[Case]) -> None:
        first_use = {name: case for case in reversed(cases) for name in (*case.expect, *case.reject)}
        unknown = [name for name in reversed(first_use) if len(self.library.rows(name)) != 1]
        problems = []
        for place, name in enumerate(unknown):
            problem = Problem("", f"No skill is named {name[:200]!r}", "")
            try:
                if place < _SUGGESTED:
                    self.library.row(name)
            except UnknownSkillError as error:
                problem = error.problem
            case = first_use[name]
            problems.append(
                problem._replace(cause=f"{problem.cause} (case {case.id or case.request[:60]!r})")
            )
        if problems:
            raise CasesError(problems)
