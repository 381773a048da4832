import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import RR, P, R, nDCG
from scipy.stats import binomtest

from skillsift.evaluation import Report
from skillsift.evaluation.measures import sign_test

NAMES = st.lists(st.sampled_from("abcdefghijklmn"), unique=True, min_size=1, max_size=13)


def test_each_measure_is_over_its_own_cases(decide):
    report = Report(
        [
            decide("both, and first", "ab", "abc"),
            decide("one of two, and second", "ab", "ca", "cadefb"),
            decide("ranked but refused", "a", "", "ab"),
            decide("quiet", kind="negative", ranked="a"),
            decide("noisy", kind="negative", selected="a"),
            decide("not this one", kind="negative", reject="a", selected="ba"),
            decide("near miss", kind="boundary", reject="a", selected="ab"),
            decide("refused", kind="boundary", reject="a", ranked="a"),
            decide("asked about", kind="boundary", selected="ab", outcome="unclear"),
            decide("guessed at", kind="boundary", selected="ab"),
        ]
    )
    wanted = {"hit1": 200 / 3, "recall5": 250 / 3, "kept": 50, "size": 5 / 3, "quiet": 50, "clear": 200 / 3}
    wanted |= {"vague": 50, "passed": 50}
    assert {name: report.metrics[name] for name in wanted} == pytest.approx(wanted)
    assert [report.counts[name] for name in ("hit1", "quiet", "clear", "vague")] == [3, 2, 3, 2]


def test_a_measure_without_cases_has_no_value(decide):
    report = Report([decide("x", "a", "a")])
    assert report.metrics["quiet"] is None
    assert report.intervals["quiet"] is None


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=8))
def test_ranking_measures_agree_with_ir_measures(decide, pairs):
    report = Report(
        decide(str(number), expect, ranked=ranked) for number, (expect, ranked) in enumerate(pairs)
    )
    qrels = {str(number): dict.fromkeys(expect, 1) for number, (expect, _) in enumerate(pairs)}
    run = {
        str(number): {name: -float(place) for place, name in enumerate(ranked)}
        for number, (_, ranked) in enumerate(pairs)
    }
    for ours, measure in {"hit1": P @ 1, "recall5": R @ 5, "mrr": RR @ 10, "ndcg": nDCG @ 10}.items():
        assert report.metrics[ours] == pytest.approx(100 * measure.calc_aggregate(qrels, run))


@given(st.integers(0, 60), st.integers(1, 60))
def test_intervals_and_the_sign_test_agree_with_scipy(decide, right, wrong):
    for hits, others in ((right, wrong), (wrong, right)):
        report = Report([decide("x", "a", "a")] * hits + [decide("x", "a", "b")] * others)
        test = binomtest(hits, hits + others)
        low, high = test.proportion_ci(method="wilson")
        assert report.intervals["hit1"] == pytest.approx((100 * low, 100 * high), abs=1e-6)
        assert sign_test(hits, others) == pytest.approx(test.pvalue)


def test_the_sign_test_holds_for_thousands_of_changes():
    assert sign_test(3000, 2900) == pytest.approx(binomtest(3000, 5900).pvalue)
    assert sign_test(0, 0) == 1
