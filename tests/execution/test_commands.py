import email
import json
import os
import pty
import signal
import socket
import subprocess
import sys
from email.policy import default
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from skillsift.cli.app import run

SKILLSIFT = Path(sys.executable).with_name("skillsift")


@pytest.fixture
def cli(capsys):
    """Run a command with --json in this process. Gives its exit code and its output."""

    def call(*arguments):
        code = run([*map(str, arguments), "--json"])
        return code, json.loads(capsys.readouterr().out or "null")

    return call


def in_terminal(*arguments, typed):
    """Run a command as the user would. Gives what the terminal showed, and standard output."""
    screen, terminal = pty.openpty()
    os.write(screen, typed.encode())
    done = subprocess.run(
        [SKILLSIFT, *arguments], stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, timeout=60
    )
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        return shown.read(65536).decode(), done.stdout.decode()


def test_run_prints_the_envelope_and_exits_by_its_status(cli, script):
    script("echo", "def execute(**given): return given", permissions=["network"])
    call = ("run", "echo", "--args", '{"text": "你好"}')
    code, refused = cli(*call)
    assert (code, refused["status"], refused["error_type"]) == (1, "error", "permission_denied")
    code, done = cli(*call, "--grant", "network")
    assert (code, done["status"], done["result"]) == (0, "ok", {"text": "你好"})
    assert cli(*call, "--grant", "network", "--dry-run")[1]["result"]["dry_run"]
    assert cli("run", "--reply", 'So: {"name": "echo", "arguments": {}}', "--grant", "*")[1]["result"] == {}
    assert cli("run", "echo", "--args", "{text}")[1]["error_type"] == "malformed_call"


def test_a_large_result_can_be_read_later_or_printed_whole(cli, script):
    script("long", "def execute(): return 'x' * 20_000")
    result_id = cli("run", "long")[1]["result_id"]
    assert cli("run", "--read", result_id, "--offset", 20_000)[1]["text"] == 'x"'
    assert cli("run", "long", "--whole")[1]["result"] == "x" * 20_000


def test_a_projects_file_cannot_grant(cli, script, tmp_path):
    script("fetch", "def execute(): return 1", permissions=["network"])
    (tmp_path / "skillsift.yaml").write_text(json.dumps({"run": {"grants": {str(tmp_path): ["*"]}}}))
    assert cli("run", "fetch") == (2, None)


@pytest.mark.slow
def test_only_a_terminal_can_approve(cli, script):
    script("send", "def execute(to): return to", confirm=True)
    call = ("run", "send", "--args", '{"to": "ada\\u202e"}')
    assert subprocess.run([SKILLSIFT, *call], input=b"y\n").returncode == 1
    assert subprocess.run([SKILLSIFT, "approve"], input=b"y\n").returncode == 2
    assert '"to": "ada\\u202e"' in in_terminal("approve", typed="y\n")[0]
    assert [cli(*call)[1]["status"] for _ in range(2)] == ["ok", "error"]
    assert "declined" in in_terminal(*call, typed="\n")[0]


@pytest.mark.slow
def test_ctrl_c_returns_the_output_so_far(script, until, tmp_path):
    script("hang", "import time; print('so far'); open('began', 'w'); time.sleep(300)", "run.py")
    with subprocess.Popen([SKILLSIFT, "run", "hang", "--json"], stdout=subprocess.PIPE) as process:
        until((tmp_path / "began").exists)
        process.send_signal(signal.SIGINT)
        envelope = json.load(process.stdout)
    assert (envelope["error_type"], envelope["output"]) == ("cancelled", "so far")


def test_flow_checks_runs_and_shows_a_job(cli, script, tmp_path):
    script("echo", "def execute(**given): return given")
    (tmp_path / "f.yaml").write_text("inputs: [a, b]\nsteps: {one: {skill: echo, args: {all: $inputs}}}")
    assert cli("flow", "check", "f.yaml") == (0, {"steps": [{"name": "one", "skill": "echo", "after": []}]})
    assert cli("flow", "run", "f.yaml", "--input", "a=x") == (2, None)
    code, job = cli("flow", "run", "f.yaml", "--input", "a=x=1", "--inputs", '{"b": [2]}')
    assert (code, job["output"]) == (0, {"one": {"all": {"a": "x=1", "b": [2]}}})
    assert cli("flow", "status", job["id"]) == cli("flow", "resume", job["id"]) == (0, job)
    assert [found["id"] for found in cli("flow", "list")[1]["jobs"]] == [job["id"]]
    _, queued = cli("flow", "run", "f.yaml", "--inputs", '{"a": 1, "b": 2}', "--submit")
    assert (queued["status"], cli("flow", "cancel", queued["id"])[1]["status"]) == ("queued", "cancelled")


@pytest.mark.slow
def test_each_layout_of_the_starter_library_runs(cli, starter_folder):
    calls = {
        "calculator": {"expression": "6 * 7"},
        "unit-convert": {"value": "30", "source": "mi", "target": "km"},
        "word-count": {"text": "one two"},
        "file-info": {"path": __file__},
        "proofread": {},
    }
    for name, arguments in calls.items():
        _, envelope = cli(
            "run", name, "--args", json.dumps(arguments), "--skills", starter_folder, "--grant", "files:read"
        )
        assert envelope["status"] == "ok", envelope


@pytest.mark.slow
def test_the_example_goes_from_a_pdf_to_an_email_once_approved(cli, starter_folder, monkeypatch):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(email.message_from_bytes(envelope.content, policy=default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=port)
    monkeypatch.setenv("SMTP_URL", f"smtp://127.0.0.1:{port}")
    monkeypatch.setenv("SMTP_FROM", "me@example.com")
    options = [
        "--skills",
        starter_folder,
        *(f"--grant={need}" for need in ("files:read", "install", "network", "env:SMTP_*")),
    ]
    pdf = starter_folder / "documents/pdf-tables/assets/sample.pdf"
    example = starter_folder.parent / "docs/examples/pdf-report.flow.yaml"
    server.start()
    try:
        _, job = cli(
            "flow", "run", example, "--input", f"pdf={pdf}", "--input", "to=team@example.com", *options
        )
        assert (job["status"], inbox) == ("waiting", [])
        shown, output = in_terminal("flow", "resume", job["id"], *options, typed="y\n")
    finally:
        server.stop()
    assert "team@example.com" in shown
    assert json.loads(output)["sent_to"] == ["team@example.com"]
    (message,) = inbox
    assert "| --- |" in message.get_body().get_content()
    assert next(message.iter_attachments()).get_content() == pdf.read_bytes()
