import pytest

from skillsift.errors import InputError
from skillsift.evaluation import Report
from skillsift.evaluation.thresholds import parse_limits


@pytest.fixture
def report(decide):
    return Report([decide("x", "a", "ab"), decide("y", "a", "bc")])


def test_a_threshold_that_is_just_met_holds(report):
    assert report.breaches({"hit1": 50}, {"size": 2}) == []
    assert report.breaches({"hit1": 50.1}, {"size": 1.5}) == [
        "hit1 is 50, below 50.1",
        "size is 2, above 1.5",
    ]


def test_a_threshold_without_cases_fails(report, decide):
    assert report.breaches({"quiet": 80}) == ["quiet has a threshold, but no cases"]
    assert report.breaches(at_most={"lost": 0}, diff=report.diff(Report([decide("other", "a")])))


def test_a_learned_case_must_pass(decide):
    assert Report([decide("x", "a", learned=True)]).breaches() == ["1 of 1 must-pass cases failed"]


def test_lost_cases_are_counted_against_a_baseline(report, decide):
    diff = report.diff(Report([decide("y", "a", "a")]))
    assert report.breaches(at_most={"lost": 0}, diff=diff) == ["lost is 1, above 0"]
    with pytest.raises(InputError, match="needs a baseline"):
        report.breaches(at_most={"lost": 0})


def test_thresholds_are_read_as_people_type_them():
    assert parse_limits(["Hit@1 = 80%, quiet=90", "size=1"]) == {"hit1": 80, "quiet": 90, "size": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hit1=0.8", "percent"),
        ("hit1=800", "percent"),
        ("hit=80", "'hit1'"),
        ("hit1", "MEASURE=NUMBER"),
        ("size=nan", "nan"),
    ],
)
def test_a_threshold_that_cannot_be_meant_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_limits([text])
