"""route, index, list and show."""

import io
import json
import logging
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

from skillsift.cli.app import COMMANDS, run

FORECAST = "what is the weather forecast for Oslo"
INVOICE = "send an invoice to this customer"


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def names(self):
        return [match["name"] for match in self.json["matches"]]


@pytest.fixture(autouse=True)
def project(tmp_path, write_skill, monkeypatch):
    write_skill(
        "travel/weather", "Give the weather forecast for a city.", "created: 2024-03-01", body="Look up."
    )
    write_skill("travel/trains", "预订火车票，查询列车时刻。", "version: 1.10")
    write_skill("office/invoices", "Create and send invoices to customers.")
    write_skill("office/shred", "Shred old contracts.", "tier: manual")
    write_skill("office/stamps", "Print postage stamps.", "status: beta")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKILLSIFT_KEYWORDS_ONLY", "1")


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.setattr(logging.getLogger("skillsift"), "handlers", [])

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return Done(run(arguments), *capsys.readouterr())

    return call


def test_route_prints_a_table_or_says_that_nothing_fits(cli):
    assert cli("route", FORECAST).out.splitlines()[2].startswith("weather")
    nothing = cli("route", "thanks!")
    assert (nothing.status, nothing.out.partition(":")[0]) == (0, "No skill fits")


def test_json_stays_alone_on_standard_output_when_a_skill_is_broken(cli, write_skill):
    write_skill("broken", "x").write_bytes(b"\x89PNG\0\0\0\r")
    done = cli("route", FORECAST, "--json")
    assert (done.status, done.json["outcome"], done.names) == (0, "match", ["weather"])
    assert 0 < done.json["matches"][0]["score"] <= 1
    assert done.err.count("broken") == 1


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("", {"weather", "trains", "invoices"}),
        ("-k 1", {"weather"}),
        ("--allow inv* --allow trains", {"invoices", "trains"}),
        ("--category office", {"invoices"}),
        ("--category office --beta --enable shred", {"invoices", "stamps", "shred"}),
        ("--skills skills/office/invoices --skills skills/travel/trains", {"invoices", "trains"}),
    ],
)
def test_flags_choose_among_the_skills(cli, flags, names):
    assert set(cli("route", FORECAST, "--rank", "--json", *flags.split()).names) == names


def test_history_carries_a_follow_up(cli):
    assert cli("route", "now the same for Bergen", "--history", FORECAST, "--json").names == ["weather"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("dash", [(), ("-",)])
def test_a_request_comes_from_standard_input_however_it_was_saved(cli, encoding, dash):
    piped = "帮我预订一张明天的火车票\r\n".encode(encoding)
    assert cli("route", *dash, "--json", stdin=piped).names == ["trains"]


def test_empty_or_broken_input_is_no_crash(cli):
    assert cli("route", "--json").json["outcome"] == "none"
    assert cli("route", "--json", stdin=FORECAST.encode() + b" \xff\x80").names == ["weather"]
    assert cli("route", f"{FORECAST} \udc80", "--explain").status == 0


def test_pipes_carry_utf8_under_a_gbk_locale():
    env = os.environ | {"PYTHONIOENCODING": "gbk", "LC_ALL": "zh_CN.GBK", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "skillsift", "route", "--json"]
    printed = subprocess.check_output(command, input="预订火车票 😀".encode(), env=env)
    assert json.loads(printed.decode())["matches"][0]["description"] == "预订火车票，查询列车时刻。"


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("requests.txt", f"{FORECAST}\r\n\r\n{INVOICE}\r\n", "utf-16"),
        ("cases.jsonl", f'{{"request": "{FORECAST}"}}\n{{"request": "{INVOICE}"}}', "utf-8"),
        ("cases.CSV", f"request,expect\n{FORECAST},weather\n{INVOICE},\n", "utf-8-sig"),
    ],
)
def test_a_file_of_requests_gets_a_line_for_each(cli, tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert cli("route", "--file", name).out == f"{FORECAST}\tmatch\tweather\n{INVOICE}\tmatch\tinvoices\n"
    lines = cli("route", "--file", name, "--json").out.splitlines()
    alone = [{"request": each} | cli("route", each, "--json").json for each in (FORECAST, INVOICE)]
    assert list(map(json.loads, lines)) == alone
    lines = cli("route", "--file", name, "--json", "--prompt").out.splitlines()
    assert [json.loads(line)["request"] for line in lines] == [FORECAST, INVOICE]


def test_explain_shows_what_was_chosen_and_what_was_not(cli):
    shown = cli("route", FORECAST, "--explain").out
    assert all(part in shown for part in ("+ weather", "- invoices", "forecast", "threshold"))
    assert "/shred" in cli("route", "shred the old contracts", "--why", "shred").out


def test_the_prompt_and_the_tools_are_printed_ready_to_use(cli):
    done = cli("route", FORECAST, "--instructions")
    assert done.out.startswith("<available_skills>")
    assert "Look up." in done.out
    assert "tokens" in done.err
    assert cli("route", FORECAST, "--prompt", "--budget", "5").out == ""
    assert [tool["name"] for tool in cli("route", FORECAST, "--tools", "anthropic").json] == ["weather"]


def test_index_reports_the_skills_the_problems_and_its_place(cli, write_skill):
    (broken := write_skill("broken", "x")).write_bytes(b"\x89PNG\0\0\0\r")
    report = cli("index", "--json").json
    assert (report["skills"], [problem["file"] for problem in report["problems"]]) == (5, [str(broken)])
    assert os.listdir(report["index"])  # noqa: PTH208
    done = cli("index")
    assert "5 skills, 1 problem." in done.out
    assert (done.out + done.err).count(str(broken)) == 1


def test_list_shows_every_skill_with_its_marks_and_needs_no_model(cli, monkeypatch):
    monkeypatch.delenv("SKILLSIFT_KEYWORDS_ONLY")
    shown = cli("list", "--model", "no/such-model").out
    assert all(part in shown for part in ("shred (manual)", "stamps (beta)", "预订火车票"))
    listed = cli("list", "--category", "travel", "--json").json["skills"]
    assert [(skill["name"], skill["version"]) for skill in listed] == [("trains", "1.10"), ("weather", "")]


def test_show_gives_one_skill_as_written(cli):
    assert "Look up." in cli("show", "weather").out
    assert cli("show", "skills:travel/weather", "--json").json["front_matter"]["created"] == "2024-03-01"


@pytest.mark.parametrize(
    "arguments", [("list",), ("show", "loud"), ("route", "/loud"), ("show", "loud", "--json")]
)
def test_a_skills_text_is_neither_markup_nor_control_codes(cli, write_skill, arguments):
    write_skill("loud", r'"[bold]Shout[/red] \e[2J \x9b2J"')
    shown = cli(*arguments).out
    assert "[bold]Shout[/red]" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rout hi", "route"),
        ("route hi --jsno", "--jsno"),
        ("route hi -k 0", "1 or more"),
        ("route hi -k 5000", "the limit is 1,000"),
        ("route hi -k many", "many"),
        ("route hi --tools gemini", "anthropic"),
        ("route hi --budget -1", "--budget"),
        ("route hi --skills nowhere", "nowhere: does not exist"),
        ("route --file nowhere.txt", "nowhere.txt: cannot be read"),
        ("route hi --file requests.txt", "cannot be combined"),
        ("route hi --why wether", "Did you mean 'weather'"),
        ("route hi --allow wether", "Did you mean 'weather'"),
        ("route hi --enable shread", "Did you mean 'shred'"),
        ("route hi --category ofice", "Did you mean 'office'"),
        ("list --category ofice", "Did you mean 'office'"),
        ("show wether", "Did you mean 'weather'"),
    ],
)
def test_a_mistake_gets_a_helpful_error_and_status_2(cli, arguments, message):
    done = cli(*arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_help_names_every_command(cli):
    done = cli("--help")
    assert done.status == 0
    assert set(COMMANDS) <= set(done.out.split())


def test_a_reader_that_leaves_early_is_no_error():
    command = [sys.executable, "-m", "skillsift", "list"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
