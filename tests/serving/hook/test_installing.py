import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from skillsift.cli.app import run
from skillsift.errors import InputError
from skillsift.serving.hook.hosts import HOSTS
from skillsift.serving.hook.installing import install

THEIRS = {"type": "command", "command": "skillsift hook|tee 日志"}
SETTINGS = json.dumps({"model": "x", "hooks": {"UserPromptSubmit": [{"hooks": [THEIRS]}]}}, indent=4)


@pytest.fixture
def file(home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(SETTINGS)
    return home / ".claude/settings.json"


def commands(file):
    groups = json.loads(file.read_bytes())["hooks"]["UserPromptSubmit"]
    return [hook["command"] for group in groups for hook in group["hooks"]]


@pytest.mark.parametrize(
    ("host", "path", "event", "timeout"),
    [
        ("claude", ".claude/settings.json", "UserPromptSubmit", 5),
        ("codex", ".codex/hooks.json", "UserPromptSubmit", 5),
        ("Gemini", ".gemini/settings.json", "BeforeAgent", 5000),
    ],
)
def test_each_host_gets_its_own_shape(home, host, path, event, timeout):
    assert run(["hook", "--install", host, "--yes"]) == 0
    ((hook,),) = (group["hooks"] for group in json.loads((home / path).read_text())["hooks"][event])
    assert hook == {"type": "command", "command": hook["command"], "timeout": timeout}
    assert os.access(shlex.split(hook["command"])[0], os.X_OK)


def test_the_change_is_shown_and_not_made_without_consent(file, capsys):
    assert run(["hook", "--install", "claude"]) == 1
    assert any(line.startswith("+") and 'hook",' in line for line in capsys.readouterr().out.splitlines())
    assert file.read_text() == SETTINGS


@pytest.mark.parametrize(("answer", "count"), [(b"y\n", 2), (b"\n", 1)])
@pytest.mark.slow
def test_a_terminal_is_asked(file, answer, count):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "skillsift", "hook", "--install", "claude"]
    assert b"[y/N]" in subprocess.run(command, stdin=terminal, capture_output=True, timeout=60).stdout
    os.close(keyboard)
    os.close(terminal)
    assert len(commands(file)) == count


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_installing_again_changes_only_the_flags_and_removing_restores_every_byte(file, tmp_path, encoding):
    file.write_bytes(before := SETTINGS.replace("\n", "\r\n").encode(encoding))
    file.chmod(0o600)
    (skills := tmp_path / "my $skills; it's 技能").mkdir()
    for flags in ([], [], ["--skills", str(skills)], ["--skills", str(skills)]):
        assert run(["hook", "--install", "claude", "--yes", *flags]) == 0
        theirs, ours = commands(file)
        assert (theirs, shlex.split(ours)[1:]) == (THEIRS["command"], ["hook", *flags])
    assert run(["hook", "--remove", "claude", "--yes"]) == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (before, 0o600)


def test_a_hook_written_by_hand_beside_another_is_removed_alone(file):
    hooks = [{"command": "skillsift hook --skills ~/s"}, THEIRS]
    file.write_text(json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": hooks}]}}))
    assert run(["hook", "--remove", "claude", "--yes"]) == 0
    assert commands(file) == [THEIRS["command"]]


@pytest.mark.parametrize(
    "content", ['{"model": ', "[]", '{"hooks": []}', '{"hooks": {"UserPromptSubmit": 1}}']
)
def test_settings_that_are_not_understood_are_left_alone(file, capsys, content):
    file.write_text(content)
    assert run(["hook", "--install", "claude", "--yes"]) != 0
    assert str(file) in capsys.readouterr().err
    assert file.read_text() == content


def test_an_edit_made_while_the_user_reads_the_change_is_not_lost(file):
    change = install(HOSTS["claude"], file, [])
    file.write_text("{}")
    with pytest.raises(InputError, match="changed meanwhile"):
        change.save()
    assert file.read_text() == "{}"


@pytest.mark.slow
def test_the_installed_command_answers_through_a_shell_from_any_folder(newcomer, project):
    flags = "--skills", ".claude/skills"
    assert newcomer.run("--install", "codex", "--project", "--yes", *flags, cwd=project)[0] == 0
    (command,) = commands(project / ".codex/hooks.json")
    reply = subprocess.check_output(command, shell=True, env=newcomer.env, input=b'{"prompt": "/weather"}')
    assert b"<name>weather</name>" in reply
