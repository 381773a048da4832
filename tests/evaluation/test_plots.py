from xml.etree import ElementTree

import pytest

from skillsift.evaluation import Report


def texts(plot):
    return [node.text for node in ElementTree.fromstring(plot._repr_svg_()).findall("{*}text")]


@pytest.fixture
def report(decide):
    def scored(*labels, score, confidence, **more):
        return decide("x", *labels, scores=(score,), confidence=confidence, threshold=0.5, **more)

    return Report(
        [
            scored("表", "表", score=0.92, confidence=0.95),
            scored("表", "<表", score=0.94, confidence=0.75),
            scored("表", "", "表", score=0.25, confidence=0.35),
            scored(kind="negative", selected="<", score=0.55, confidence=0.65),
            scored(kind="negative", ranked="<", score=0.05, confidence=0.15),
            scored(kind="boundary", reject="表", selected="<", score=0.95, confidence=0.99),
        ]
    )


def test_reliability_sets_scores_against_how_often_they_are_right(report):
    rows = report.plots.reliability().table.rows
    assert rows == [pytest.approx(row) for row in [(5, 0, 1), (25, 100, 1), (55, 0, 1), (93, 50, 2)]]


def test_the_curve_passes_through_the_reports_own_figures(report):
    curve = {round(row[0]): row[1:] for row in report.plots.tradeoff().table.rows}
    assert curve[50] == pytest.approx((report.metrics["kept"], report.metrics["quiet"]))
    assert curve[0] == (100, 0)
    assert curve[80] == pytest.approx((100 / 3, 100))


def test_the_heat_map_counts_first_places_and_keeps_labels_as_text(report):
    plot = report.plots.confusion()
    assert plot.table.rows == [("表", 2, 1), ("<", 0, 0)]
    assert {"表", "<"} <= set(texts(plot))


def test_measures_are_drawn_beside_other_reports(report, decide, tmp_path):
    plot = report.plots.measures({"别的": Report([decide("x", "a", "a")])})
    assert [row[:3] for row in plot.table.rows if row[0] == "recall5"] == [
        ("recall5", "skillsift", 100),
        ("recall5", "别的", 100),
    ]
    plot.save(tmp_path / "plot.svg")
    assert "别的" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_a_plot_with_nothing_to_show_says_so(decide):
    plots = Report([decide("x", "a", "a")]).plots
    assert "no scored cases" in texts(plots.reliability())[-1]
    assert "no scored cases" in texts(plots.tradeoff())[-1]
    assert texts(plots.confusion()) == ["No skills are confused"]
