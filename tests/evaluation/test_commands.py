import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from skillsift import load_cases
from skillsift.catalog.cases import cases_to_yaml
from skillsift.cli.app import run


@pytest.fixture
def skillsift(catalogue, cases, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(cases_to_yaml(cases))

    def call(line):
        status = run([*line.split(), "--skills", str(catalogue)])
        return status, *capsys.readouterr()

    return call


def test_json_gives_shares_in_percent(skillsift):
    status, out, _ = skillsift("eval --cases mine.yaml --json --compare")
    record = json.loads(out)
    assert (status, record["metrics"]["quiet"], record["metrics"]["clear"]) == (0, 100, 50)
    assert record["compared"]["vectors alone"]["quiet"] == 0


def test_a_failed_threshold_exits_with_1_and_still_writes_the_reports(skillsift):
    status, out, err = skillsift("eval --cases mine.yaml --min hit1=90 --html out/r.html --junit out/j.xml")
    assert (status, err) == (1, "failed: hit1 is 66.67, below 90\n")
    assert "tune-guitar came first, and is rejected" in out
    assert all("below 90" in Path(path).read_text(encoding="utf-8") for path in ("out/r.html", "out/j.xml"))


def test_a_failed_must_pass_case_exits_with_1(skillsift):
    Path("taught.jsonl").write_text('{"request": "bake a sourdough bread loaf", "kind": "negative"}')
    status, _, err = skillsift("eval --cases mine.yaml --feedback taught.jsonl")
    assert (status, err) == (1, "failed: 1 of 1 must-pass cases failed\n")


def test_a_run_is_compared_with_its_baseline(skillsift):
    assert skillsift("eval --cases mine.yaml --save base.json")[0] == 0
    status, out, _ = skillsift("eval --cases mine.yaml --baseline base.json --max lost=0")
    assert (status, out.splitlines()[-1]) == (0, "No case of 5 was won or lost.")


def test_outputs_may_be_written_again_and_kept_beside_the_cases(skillsift):
    line = "eval --cases . --save base.json --html r.html --junit j.xml"
    assert [skillsift(line)[0], skillsift(line)[0]] == [0, 0]
    assert skillsift("eval --cases . --baseline base.json --html base.json")[0] == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval", "cases draft"),
        ("eval --cases absent.yaml", "absent.yaml"),
        ("eval --cases mine.yaml --min hit1=0.8", "percent"),
        ("eval --cases mine.yaml --baseline absent.json", "absent.json"),
        ("eval --cases mine.yaml --save mine.yaml", "overwrite"),
        ("eval --cases . --junit mine.yaml", "overwrite"),
        ("eval --cases mine.yaml --html r --junit r", "overwrite"),
        ("eval --cases mine.yaml --compare --keywords-only", "need a model"),
        ("eval --cases mine.yaml -k 0", "k is 0"),
        ("cases draft -o mine.yaml", "exists already"),
        ("cases draft -o new.csv", ".yaml"),
        ("cases draft brew-te", "brew-tea"),
        ("cases draft --llm", "SKILLSIFT_LLM_ENDPOINT"),
    ],
)
def test_bad_input_exits_with_2_and_changes_no_file(skillsift, cases, line, cause):
    status, out, err = skillsift(line)
    assert (status, out) == (2, "")
    assert cause in err
    assert load_cases("mine.yaml") == cases
    assert not Path("cases.yaml").exists()


def test_an_unfilled_draft_is_no_cases(skillsift):
    assert skillsift("cases draft")[0] == 0
    assert skillsift("cases draft -o -")[1] == Path("cases.yaml").read_text(encoding="utf-8")
    status, _, err = skillsift("eval --cases cases.yaml")
    assert status == 2
    assert "no cases" in err


def test_the_users_model_drafts_cases(skillsift, monkeypatch):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            message = {"content": '{"requests": ["a nice cuppa"]}'}
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("SKILLSIFT_LLM_ENDPOINT", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("SKILLSIFT_LLM_MODEL", "theirs")
        assert skillsift("cases draft brew-tea --llm")[0] == 0
    assert [(case.request, case.expect) for case in load_cases("cases.yaml")] == [
        ("a nice cuppa", ("brew-tea",))
    ]
