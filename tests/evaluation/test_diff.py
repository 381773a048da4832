from skillsift import Case, evaluate
from skillsift.evaluation import Report


def requests(changes):
    return [change.case.request for change in changes]


def test_a_case_is_won_by_passing_or_by_coming_first(decide):
    before = [
        decide("found", "a", "b"),
        decide("rose", "a", "ba"),
        decide("gone", "a", "a"),
        decide("spare", "a", "a"),
    ]
    after = [
        decide("spare", "a", "ab"),
        decide("gone", "a"),
        decide("rose", "a", "ab"),
        decide("found", "a", "ba"),
    ]
    diff = Report(after).diff(Report(before))
    assert (requests(diff.won), requests(diff.lost), len(diff.changed)) == (["rose", "found"], ["gone"], 4)
    assert diff.metrics["hit1"] == (50, 50, 1, 1)
    assert "Within noise: 2 won and 1 lost" in str(diff)


def test_only_common_cases_that_neither_has_learned_are_compared(decide):
    before = [
        decide("same", "a", "a"),
        decide("old", "a"),
        decide("taught", "a"),
        decide("relabelled", "b", "a"),
    ]
    after = [
        decide("same", "a", "a"),
        decide("taught", "a", "a", learned=True),
        decide("relabelled", "a", "a"),
    ]
    diff = Report(after).diff(Report(before))
    assert (requests(diff.common), diff.won, diff.metrics["hit1"].delta) == (["same"], [], 0)
    assert diff.left_out == {"added": 1, "removed": 2, "learned": 1}


def test_six_wins_without_a_loss_are_more_than_noise_and_five_are_not(decide):
    def diff(count):
        before = Report(decide(str(number), "a", "b") for number in range(count))
        return Report(decide(str(number), "a", "a") for number in range(count)).diff(before)

    assert (diff(5).significant, diff(6).significant) == (False, True)
    assert diff(6).metrics["hit1"].significant
    assert "Better: 6 won" in diff(6)._repr_html_()


def test_an_edit_is_tried_without_touching_the_router(router, cases):
    cases = [*cases, Case(request="ferment cabbage into sauerkraut", expect=["tune-guitar"])]
    report = evaluate(router, cases)
    trial = router.edited("tune-guitar", description="Ferment cabbage into sauerkraut.")
    assert cases[-1].request in requests(evaluate(trial, cases).diff(report).won)
    assert evaluate(router, cases).diff(report).changed == []
