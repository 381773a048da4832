"""What labelled requests teach: a ruling on each very request, and examples for similar ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillsift.catalog.case import Case
from skillsift.encoding.terms import normalise
from skillsift.errors import UnknownSkillError
from skillsift.index.library import Library


class Ruling(NamedTuple):
    expect: tuple[int, ...] = ()
    reject: tuple[int, ...] = ()
    nothing: bool = False  # the request needs no skill


def wording(request: str, history: Sequence[str] = ()) -> tuple[str, ...]:
    """The same for two requests that differ only in letter case, spacing or the final stop."""
    return tuple(
        " ".join(normalise(text).casefold().split()).rstrip(" .!?。") for text in (*history, request)
    )


class Lessons:
    def __init__(self, cases: Iterable[Case], library: Library) -> None:
        self.rulings: dict[tuple[str, ...], Ruling] = {}
        self.unknown: dict[str, UnknownSkillError] = {}
        as_written = {}
        for case in cases:
            expect, reject = self._rows(case.expect, library), self._rows(case.reject, library)
            nothing = case.kind == "negative" and not case.reject
            if expect or reject or nothing:
                key = wording(case.request, case.history)
                self.rulings[key] = _overruled(
                    self.rulings.get(key, Ruling()), Ruling(expect, reject, nothing)
                )
                as_written[key] = case.request
        examples = defaultdict(list)
        for key, ruling in self.rulings.items():
            for row in ruling.expect if len(key) == 1 else ():  # a follow-up says nothing by itself
                examples[row].append(as_written[key])
        self.examples = {row: tuple(requests) for row, requests in examples.items()}

    def ruling(self, request: str, history: Sequence[str] = ()) -> Ruling:
        """What was said of this request in this conversation, or else of it alone."""
        if not self.rulings:
            return Ruling()
        return self.rulings.get(wording(request, history)) or self.rulings.get(wording(request)) or Ruling()

    def _rows(self, names: Iterable[str], library: Library) -> tuple[int, ...]:
        rows = []
        for name in names:
            try:
                if name not in self.unknown:
                    rows.append(library.row(name))
            except UnknownSkillError as error:
                self.unknown[name] = error
        return tuple(rows)


def _overruled(earlier: Ruling, later: Ruling) -> Ruling:
    """The later word stands, and what it does not contradict stays."""
    expect = (
        ()
        if later.nothing
        else later.expect or tuple(row for row in earlier.expect if row not in later.reject)
    )
    reject = tuple(row for row in dict.fromkeys(earlier.reject + later.reject) if row not in expect)
    return Ruling(expect, reject, later.nothing or (earlier.nothing and not expect))
