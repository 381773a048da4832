import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from skillsift import Case, evaluate
from skillsift.errors import InputError
from skillsift.evaluation import Report, compare

MARKUP = "<script>document.title='ran'</script> 表格 \x1b[31m[bold] {{ 7*7 }} \udc80"


@pytest.fixture
def marked():
    """Markup in a request, a skill's name and an id."""
    name = MARKUP[:-1]
    case = Case.model_construct(request=MARKUP, expect=("a",), history=(MARKUP,), id=MARKUP)
    return evaluate(lambda request: [name], [case])


def test_json_holds_the_measures_and_each_failures_evidence(router, cases):
    record = json.loads(json.dumps(evaluate(router, cases).as_dict(), allow_nan=False))
    assert record["metrics"]["hit1"] == pytest.approx(200 / 3)
    assert record["metrics"]["vague"] is None
    assert "guitar" in record["failures"][0]["evidence"][0]["evidence"]["terms"]


def test_a_frames_columns_average_to_the_measures(router, cases):
    report = evaluate(router, cases)
    frame = report.frame()
    assert list(frame.request) == [case.request for case in cases]
    for name in ("hit1", "kept", "size", "quiet", "clear", "ndcg"):
        assert frame[name].mean() == pytest.approx(report.metrics[name])
    assert compare({"ours": report}).frame().hit1[0] == report.metrics["hit1"]


def test_a_frame_without_pandas_names_the_extra(marked, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match=r"skillsift\[notebook\]"):
        marked.frame()


def test_junit_has_a_test_for_each_case_and_breach(marked, decide, tmp_path):
    report = Report([*marked.decisions, decide("x", "a", "a"), decide("y", "a", "a", learned=True)])
    report.save_junit(tmp_path / "j.xml", report.breaches({"hit1": 90}))
    root = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert [(suite.get("name"), suite.get("tests"), suite.get("failures")) for suite in root] == [
        ("cases", "2", "1"),
        ("must-pass", "1", "0"),
        ("thresholds", "1", "1"),
    ]
    assert "表格" in root.find(".//failure").text


def test_users_text_stays_text(marked, tmp_path):
    diff = marked.diff(evaluate(lambda request: "a", [marked.decisions[0].case]))
    marked.save_html(tmp_path / "r.html", diff=diff, others={MARKUP: marked})
    for page in ((tmp_path / "r.html").read_text(encoding="utf-8"), marked._repr_html_(), diff._repr_html_()):
        assert "<script" not in page
        assert "&lt;script&gt;" in page
    for text in (str(marked), str(diff)):
        assert "表格" in text
        assert text.replace("\n", "").isprintable()


@pytest.mark.slow
def test_the_page_shows_in_a_browser_from_one_file(router, cases, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium")
    evaluate(router, [*cases, Case(request=MARKUP[:-1].replace("表格", ""), expect=["brew-tea"])]).save_html(
        tmp_path / "r.html"
    )
    flags = ["--headless", "--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [chromium, *flags, "--dump-dom", (tmp_path / "r.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    assert "<title>skillsift report</title>" in page
    assert page.count("<svg") == 4
    assert " src=" not in page and " href=" not in page
