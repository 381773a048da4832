"""Trying proposed edits on every case, and paring them down until no case is worse for them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skillsift.catalog.case import Case
from skillsift.catalog.overlay import Edit
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Change
from skillsift.evaluation.harness import evaluate
from skillsift.index.glossary import open_glossary
from skillsift.routing.router import Router
from skillsift.tuning.edits import Edits
from skillsift.tuning.proposals import Proposer

_TRIES = 6  # at mending one skill's edit, before it is given up
_OWN_TRIES = 2  # of those, for the skill's own cases


class Run(NamedTuple):
    """A router with the suggestions so far, and what it decides on the cases that it learns from."""

    router: Router
    decisions: Sequence[Decision]


def decide_again(router: Router, decisions: Sequence[Decision]) -> list[Decision]:
    return evaluate(router, [each.case for each in decisions]).decisions if decisions else []


def vetted(proposer: Proposer, decisions: Sequence[Decision]) -> tuple[Run, Edits]:
    """Edits that take no case from any skill. All are tried at once, since one by one would take hours."""
    draft = _Draft(proposer)
    at_risk: dict[Decision, None] = {}
    while edits := draft.edits():
        trial = proposer.router.with_edits(edits)
        if draft.mend(_changes(trial, list(at_risk))):  # until these hold, routing them all is wasted
            continue
        changes = _changes(trial, decisions)
        at_risk |= dict.fromkeys(change.before for change in changes if is_lost(change))
        if not draft.drop_idle(changes) | draft.mend(changes):
            return Run(trial, [change.after for change in changes]), edits
    return Run(proposer.router, decisions), {}


def is_lost(change: Change) -> bool:
    return change.before.passed > change.after.passed or change.before.is_hit > change.after.is_hit


def _changes(trial: Router, decisions: Sequence[Decision]) -> list[Change]:
    return list(map(Change, decisions, decide_again(trial, decisions), strict=True))


class _Draft:
    def __init__(self, proposer: Proposer) -> None:
        self.proposer = proposer
        self.refused: defaultdict[str, set[str]] = defaultdict(set)
        self.blamed: Counter[str] = Counter()
        self.by_skill = {skill: proposer.edit(skill, ()) for skill in proposer.skills()}

    def edits(self) -> Edits:
        return {skill: edit for skill, edit in self.by_skill.items() if _items(edit)}

    def mend(self, changes: list[Change]) -> bool:
        """Help the skills that lost a case, or else take back what drew it away. Say whether any changed."""
        edits = self.edits()
        faults: defaultdict[str, set[str]] = defaultdict(set)
        for _, after in filter(is_lost, changes):
            helped = [self._guard(skill, after.case) for skill in after.case.expect]
            if not any(helped):
                for skill, items in self._suspects(after, edits).items():
                    faults[skill] |= items
        for skill, items in faults.items():
            self.blamed[skill] += 1
            self.refused[skill] |= items
            self._propose(skill)
        return bool(faults) or self.edits() != edits

    def drop_idle(self, changes: list[Change]) -> bool:
        """Give up the edits that win no case and guard none, and say whether there were any."""
        won = (before for before, after in changes if after.grade > before.grade)
        useful = {name for before in won for name in (*before.case.expect, *before.selected[:1])}
        idle = {skill for skill in self.edits().keys() - useful if not self.proposer.guarded[skill]}
        self.by_skill = {skill: edit for skill, edit in self.by_skill.items() if skill not in idle}
        return bool(idle)

    def _guard(self, skill: str, case: Case) -> bool:
        """Have a skill's edit speak for this request of its own, and say whether that changed the edit."""
        if case.history or case.request in (guarded := self.proposer.guarded[skill]):
            return False
        guarded.append(case.request)
        return self.by_skill.get(skill, Edit()) != self._propose(skill)

    def _suspects(self, lost: Decision, edits: Edits) -> dict[str, set[str]]:
        """The items that cost a case, by skill.

        There may be none. Every edit shifts the library's statistics a little, so to keep a case that lay
        at the threshold could mean giving up them all.
        """
        terms = open_glossary(self.proposer.router.settings.cache).terms
        said, expected = terms(lost.case.request), lost.case.expect
        sharing = {
            skill: {item for item in _items(edit) if not said.isdisjoint(terms(item))}
            for skill, edit in edits.items()
        }
        own = [skill for skill in expected if skill in edits]
        for skill in own:
            if against := sharing[skill].intersection(edits[skill].not_for + edits[skill].drop_tags):
                return {skill: against}
        rival = next((skill for skill in lost.ranked if skill not in expected), "")
        if rival in edits and (not lost.is_hit or sharing[rival] or lost.selected):
            return {rival: sharing[rival] or {_items(edits[rival])[-1]}}
        others = {skill: items for skill, items in sharing.items() if items and skill not in own}
        spare = {skill: set(_items(edits[skill])) - sharing[skill] for skill in own}
        return others or {
            skill: items for skill, items in spare.items() if items and self.blamed[skill] < _OWN_TRIES
        }

    def _propose(self, skill: str) -> Edit:
        edit = self.proposer.edit(skill, self.refused[skill]) if self.blamed[skill] <= _TRIES else Edit()
        self.by_skill[skill] = edit
        return edit


def _items(edit: Edit) -> tuple[str, ...]:
    return edit.add_tags + edit.drop_tags + edit.examples + edit.not_for
