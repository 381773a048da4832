import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift import Report, evaluate
from skillsift.errors import InputError

SAMPLE = Path(__file__).with_name("baseline-format-1.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_still_opens(tmp_path, encoding):
    text = SAMPLE.read_text(encoding="utf-8")
    (tmp_path / "old.json").write_text(text, encoding=encoding, newline="\r\n")
    report = Report.load(tmp_path / "old.json")
    assert report.metrics == pytest.approx(json.loads(text)["metrics"])
    assert [report.decisions[0].case.request, report.decisions[1].case.history] == [
        "烤一个面包",
        ("a cup of tea",),
    ]
    assert len(report.learned) == 1
    assert "2 of 3 cases pass" in str(report)


def test_a_saved_report_and_its_json_both_serve_as_baselines(router, cases, tmp_path):
    report = evaluate(router, cases)
    report.save(tmp_path / "saved.json")
    (tmp_path / "printed.json").write_text(json.dumps(report.as_dict()))
    for path in tmp_path.glob("*.json"):
        diff = report.diff(path)
        assert (len(diff.common), diff.changed) == (len(cases), [])


@given(st.text())
def test_any_request_survives(decide, tmp_path_factory, text):
    path, report = tmp_path_factory.getbasetemp() / "any.json", Report([decide(text, "a", "ba")])
    report.save(path)
    assert Report.load(path).decisions == report.decisions


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2, "decisions": []}', "Upgrade"),
        ('[{"request": "x"}]', "not a baseline"),
        ('{"format": 1, "k": 5, "decisions": [{"case": 3}]}', "damaged"),
        ('{"format": 1, "k": 5, "decis', "not valid JSON"),
    ],
)
def test_another_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "b.json").write_text(text)
    with pytest.raises(InputError, match=rf"b\.json.*{cause}"):
        Report.load(tmp_path / "b.json")
