from skillsift import Case
from skillsift.evaluation import Decision
from skillsift.tuning import Calibration
from skillsift.tuning.fitting import Fitting


def fitting(needed, off_topic):
    """A router that is 0.8 sure where a skill is needed, and 0.6 where none is, and abstains below 0.5."""
    cases = [(Case(request=f"r{n}", expect=["a"]), 0.8) for n in range(needed)]
    cases += [(Case(request=f"n{n}", kind="negative"), 0.6) for n in range(off_topic)]
    decisions = [Decision(case, "match", ("a",), ("a",), (sure,), sure, 0.5) for case, sure in cases]
    return Fitting(Calibration(), decisions, lambda _: decisions)


def test_the_threshold_moves_to_part_the_two_kinds_of_case():
    best = fitting(20, 20).best(range(40))
    assert 0.6 < best.threshold <= 0.8
    assert (best.keywords, best.vectors) == (1, 1)


def test_only_the_given_cases_count():
    assert fitting(20, 20).best(range(22)) is None


def test_the_threshold_stays_without_enough_cases_of_each_kind():
    assert fitting(0, 40).best(range(40)) is None
    assert fitting(35, 5).best(range(40)) is None


def test_weights_move_to_where_more_cases_are_right():
    def decide(calibration):
        first = ("a",) if calibration.keywords == 2 else ("b",)
        return [Decision(Case(request=f"r{n}", expect=["a"]), "match", first, first) for n in range(9)]

    assert Fitting(Calibration(), decide(Calibration()), decide).best(range(9)) == Calibration(keywords=2)
