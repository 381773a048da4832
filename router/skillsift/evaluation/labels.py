"""Cases' names for skills, checked against a library."""

from collections.abc import Iterable, Sequence

from skillsift.catalog.case import Case
from skillsift.errors import InputError, UnknownSkillError
from skillsift.index.library import Library

_SUGGESTED = 20  # unknown names; a suggestion searches the whole library


class Labels(dict[str, str]):
    """Any name, id or tool name of a skill, to the one label that reports use."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._refused: set[str] = set()

    def __missing__(self, name: str) -> str:
        label = self[name] = self.library.label(name)
        return label

    def check(self, case: Case) -> None:
        """Refuse a case with a name that stands for no one skill. Each such name is refused once."""
        for name in (*case.expect, *case.reject):
            if name in self._refused or len(self.library.rows(name)) == 1:
                continue
            self._refused.add(name)
            if len(self._refused) > _SUGGESTED:
                raise InputError(f"has the bad label {name[:200]!r}")
            try:
                self.library.row(name)
            except UnknownSkillError as error:
                raise InputError(f"has a bad label. {error.problem.cause}", error.problem.remedy) from None

    def cases(self, cases: Sequence[Case]) -> list[Case]:
        """The cases in labels, less the `always` skills, which no request can gain or lose."""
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
