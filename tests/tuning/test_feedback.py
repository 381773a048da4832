import signal
import subprocess
import sys

import pytest

from skillsift import Router, load_cases, record_feedback
from skillsift.catalog.cases import salvage_cases
from skillsift.errors import InputError, UnknownSkillError

OLD = "明天上海会不会下雨,要不要带伞"
LINE = f'{{"request": "{OLD}", "expect": ["weather"]}}'
FILES = {
    "lines.jsonl": f"{LINE}\n",
    "unended.jsonl": LINE,
    "list.jsonl": f"[{LINE}]",
    "list.json": f"[{LINE}]",
    "keyed.json": f'{{"note": "mine", "cases": [{LINE}]}}',
    "list.yaml": f"# mine\n- request: {OLD}  # seen twice\n  expect: weather\n\n# the end\n",
    "unended.yaml": f"  - request: {OLD}\n    expect:\n    - weather",
    "keyed.yaml": f"cases:\n  - request: {OLD}\n    expect: weather\nnote: mine\n",
    "kinds.yaml": f"positive:\n- request: {OLD}\n  expect: weather\n",
    "flow.yaml": f"[{LINE}]\n",
    "full.csv": f'request,kind,expect,reject,history\n"{OLD}",positive,weather,,\n',
    "narrow.csv": f"My cases\nExpect;Request;note\nweather;{OLD};mine",
    "tabs.tsv": f"request\texpect\n{OLD}\tweather\n",
}


def test_the_very_request_is_right_at_once_and_after_a_restart(load):
    router = load()
    record_feedback(router, "will the rain spoil my stew", expect="recipes", reject="weather")
    for each in (router, load()):
        assert each.route("Will the rain spoil my stew?").names == ["recipes"]


def test_similar_requests_improve(project):
    router = Router.load("skills")
    before = router.explain("chase Acme for the money they owe", "invoices").score
    record_feedback(router, "chase Globex about the money they still owe us", expect="invoices")
    assert router.explain("chase Acme for the money they owe", "invoices").score > before


def test_with_no_label_a_request_needs_no_skill(load):
    router = load()
    assert record_feedback(router, "weather forecast for a city").kind == "negative"
    assert not router.route("weather forecast for a city")


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gb18030", "\n")]
)
@pytest.mark.parametrize("name", FILES)
def test_a_file_keeps_its_cases_format_and_encoding(load, project, name, encoding, line_end):
    path = project / name
    path.write_text(FILES[name], encoding=encoding, newline=line_end)
    old, router = load_cases(path), load(feedback=path)
    new = [
        record_feedback(router, 'close #42: "done", 好的\nand bill it', expect="invoices", reject="recipes"),
        record_feedback(router, "=1+1", history=["first, this", "then that"]),
        record_feedback(router, "no", expect=["recipes", "weather"]),
    ]
    assert set(load_cases(path)) == {*old, *new}
    text = path.read_text(encoding)
    assert "好的" in text
    assert all(remark in text for remark in ("mine", "# seen twice", "# the end") if remark in FILES[name])


@pytest.mark.parametrize("name", ["new.jsonl", "new.yaml", "new.csv", "new.tsv", "deep/new.json"])
def test_a_missing_file_is_made_in_the_format_of_its_name(load, project, name):
    router = load(feedback=project / name)
    cases = [record_feedback(router, text, expect="recipes") for text in ("soup", "yes")]
    assert load_cases(project / name) == cases


def test_a_request_in_a_table_is_never_a_formula(load, project):
    record_feedback(load(feedback="f.csv"), "=cmd|calc")
    assert (project / "f.csv").read_text().splitlines()[1].startswith(" =")


def test_an_encoding_that_cannot_hold_the_request_gives_way_to_utf8(load, project):
    path = project / "f.csv"
    path.write_text("request,expect\na crème brûlée for the café,recipes\n", encoding="cp1252")
    record_feedback(load(feedback=path), "做个汤", expect="recipes")
    assert [case.request for case in load_cases(path)] == ["a crème brûlée for the café", "做个汤"]


def test_a_line_torn_inside_a_character_spoils_no_other(load, project):
    path = project / "feedback.jsonl"
    path.write_bytes(f"{LINE}\n".encode() + LINE.encode()[:17])
    record_feedback(load(), "做个汤", expect="recipes")
    assert [case.request for case in salvage_cases(path)[0]] == [OLD, "做个汤"]


def test_a_broken_file_is_named_and_left_alone(load, project):
    path = project / "f.yaml"
    path.write_text("- request: a: b\n")
    with pytest.raises(InputError, match=r"f\.yaml: line 1"):
        record_feedback(load(feedback=path), "soup", expect="recipes")
    assert path.read_text() == "- request: a: b\n"


@pytest.mark.parametrize(
    ("text", "labels", "error"),
    [
        ("soup", {"expect": "recipe"}, UnknownSkillError),
        ("soup", {"expect": "recipes", "reject": "Recipes"}, InputError),
        (" ", {}, InputError),
    ],
)
def test_bad_feedback_is_refused_before_anything_is_written(load, project, text, labels, error):
    with pytest.raises(error):
        record_feedback(load(), text, **labels)
    assert not (project / "feedback.jsonl").exists()


def test_the_command_records_and_asks_for_a_label(project, cli):
    status, told = cli("feedback", "make soup", "--expect", "recipes", "--json")
    assert (status, told["case"]["expect"]) == (0, ["recipes"])
    assert load_cases(told["file"])[0].request == "make soup"
    assert cli("feedback", "make soup")[0] == 2


@pytest.mark.parametrize("name", ["feedback.jsonl", "feedback.yaml"])
def test_a_full_disk_loses_nothing(with_fault, load, project, monkeypatch, name):
    monkeypatch.setenv("SKILLSIFT_FEEDBACK", name)
    first = record_feedback(load(), "soup", expect="recipes")
    size = (project / name).stat().st_size + 10
    done = with_fault("full disk", "record_feedback(router, 'stew for six', expect='recipes')", size=size)
    assert "StorageError" in done.stderr
    last = record_feedback(load(), "rain", expect="weather")
    assert salvage_cases(project / name)[0] == [first, last]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["feedback.jsonl", "feedback.yaml"])
def test_a_kill_at_any_step_loses_nothing(with_fault, load, project, monkeypatch, name):
    monkeypatch.setenv("SKILLSIFT_FEEDBACK", name)
    record_feedback(load(), "soup", expect="recipes")
    setup = "router.refresh = lambda: None; record_feedback(router, 'soup', expect='recipes')"
    for step in range(100):
        before = load_cases(project / name)
        done = with_fault("kill at a step", "record_feedback(router, 'stew')", setup, step=step)
        after = load_cases(project / name)
        assert after[: len(before)] == before
        if done.returncode != -signal.SIGKILL:
            break
    assert (step > 2, done.returncode, after[-1].request) == (True, 0, "stew")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["feedback.jsonl", "feedback.csv"])
def test_processes_that_record_at_once_lose_no_line(project, name):
    script = f"""if True:
        import sys
        from skillsift import Router, record_feedback
        router = Router.load("skills", keywords_only=True, feedback="{name}")
        for number in range(10):
            record_feedback(router, f"汤 {{sys.argv[1]}} {{number}}", expect="recipes")
    """
    writers = [subprocess.Popen([sys.executable, "-c", script, str(writer)]) for writer in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(set(load_cases(project / name))) == 40
