from dataclasses import replace

from skillsift import Case, evaluate
from skillsift.catalog.overlay import Edit
from skillsift.tuning.proposals import Proposer
from skillsift.tuning.vetting import vetted

CASES = [
    Case(request="start dunning", expect=["invoices"]),
    Case(request="weather forecast with rain for the city", expect=["weather"]),
    Case(request="chess final winner", kind="negative"),
]


class Offering(Proposer):
    """Offers one skill the same tags, less those refused."""

    tags = ("dunning",)

    def skills(self):
        return ["invoices"]

    def edit(self, skill, refused):
        return Edit(add_tags=[tag for tag in self.tags if skill == "invoices" and tag not in refused])


def test_the_tag_that_takes_a_case_goes_and_the_others_stay(load):
    decisions = evaluate(router := load(), CASES).decisions
    proposer = Offering(router, decisions)
    proposer.tags = ("start dunning", "chess final winner")
    run, edits = vetted(proposer, decisions)
    assert edits == {"invoices": Edit(add_tags="start dunning")}
    assert all(decision.passed for decision in run.decisions)


def test_a_case_that_no_edit_touches_does_not_cost_every_edit(load):
    decisions = evaluate(router := load(), [CASES[0], Case(request="rain", expect=["recipes"])]).decisions
    on_the_edge = replace(decisions[1], outcome="match", selected=("recipes",), ranked=("recipes",))
    decisions = [decisions[0], on_the_edge]
    assert list(vetted(Offering(router, decisions), decisions)[1]) == ["invoices"]
