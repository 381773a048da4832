"""Trying proposed edits on every case, and paring them down until no case is worse for them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skillsift.catalog.overlay import Edit
from skillsift.encoding.terms import terms
from skillsift.evaluation.decision import Decision
from skillsift.evaluation.diff import Change
from skillsift.evaluation.harness import evaluate
from skillsift.routing.router import Router
from skillsift.tuning.edits import Edits
from skillsift.tuning.proposals import Proposer

_TRIES = 4  # at mending one skill's edit, before it is given up


class Run(NamedTuple):
    """A router with the suggestions so far, and what it decides on the cases that it learns from."""

    router: Router
    decisions: Sequence[Decision]


def decide_again(router: Router, decisions: Sequence[Decision]) -> list[Decision]:
    return evaluate(router, [each.case for each in decisions]).decisions if decisions else []


def vetted(proposer: Proposer, decisions: Sequence[Decision]) -> tuple[Run, Edits]:
    """Edits that lose none of the cases. All are tried at once, since one by one would take hours."""
    draft = _Draft(proposer)
    at_risk: dict[Decision, None] = {}
    while edits := draft.edits():
        trial = proposer.router.with_edits(edits)
        changes = _changes(trial, list(at_risk))
        if not _lost(changes):  # only now is it worth routing them all
            changes = _changes(trial, decisions)
        if lost := _lost(changes):
            at_risk |= dict.fromkeys(change.before for change in lost)
            draft.mend(lost)
        elif not draft.drop_idle([change for change in changes if change.after.grade > change.before.grade]):
            return Run(trial, [change.after for change in changes]), edits
    return Run(proposer.router, decisions), {}


def _changes(trial: Router, decisions: Sequence[Decision]) -> list[Change]:
    return list(map(Change, decisions, decide_again(trial, decisions)))


def _lost(changes: list[Change]) -> list[Change]:
    return [
        change
        for change in changes
        if change.before.passed > change.after.passed or change.before.is_hit > change.after.is_hit
    ]


class _Draft:
    def __init__(self, proposer: Proposer) -> None:
        self.proposer = proposer
        self.refused: defaultdict[str, set[str]] = defaultdict(set)
        self.guarded: set[str] = set()  # skills that are edited so as not to lose a case to others' edits
        self.by_skill = {skill: proposer.edit(skill, ()) for skill in proposer.skills()}

    def edits(self) -> Edits:
        return {skill: edit for skill, edit in self.by_skill.items() if _items(edit)}

    def mend(self, lost: list[Change]) -> None:
        """Help the skill that lost a case, if it has had no help; else take back what drew the case away."""
        edits, tried, blamed = self.edits(), {*self.by_skill, *self.guarded}, {}
        for _, after in lost:
            case = after.case
            if unhelped := [skill for skill in case.expect if skill not in tried]:
                self.by_skill |= {skill: self.proposer.edit(skill, self.refused[skill]) for skill in unhelped}
                self.guarded.update(unhelped)
                continue
            rivals = [skill for skill in after.ranked if skill not in case.expect]
            # Where no edited skill is near, the edits have shifted how rare the request's words are.
            suspects = (*rivals[:1], *case.expect, *rivals, *edits)
            blamed[next(skill for skill in suspects if skill in edits)] = case.request
        for skill, request in blamed.items():
            said, refused = set(terms(request)), self.refused[skill]
            refused.add(max(_items(edits[skill]), key=lambda item: len(said.intersection(terms(item)))))
            self.by_skill[skill] = self.proposer.edit(skill, refused) if len(refused) <= _TRIES else Edit()

    def drop_idle(self, won: list[Change]) -> bool:
        """Give up the edits that win no case and guard none, and say whether there were any."""
        useful = {name for before, _ in won for name in (*before.case.expect, *before.selected[:1])}
        idle = self.edits().keys() - useful - self.guarded
        self.by_skill = {skill: edit for skill, edit in self.by_skill.items() if skill not in idle}
        return bool(idle)


def _items(edit: Edit) -> tuple[str, ...]:
    return edit.add_tags + edit.drop_tags + edit.examples + edit.not_for
