import json

import pytest

from skillsift.serving.hook.checking import check


def problems(*flags):
    return " ".join(text for level, text in check(flags) if level == "problem")


def test_a_sound_setup_passes(user, project):
    status, out, _ = user.run("--check", cwd=project)
    assert status == 0
    assert "3 skills" in out
    assert "resident process answers" in out


def test_a_usage_error_is_never_exit_2(user):
    assert user.run("--check", "--nonsense")[0] == 1


def test_missing_skills_are_named(home, monkeypatch):
    monkeypatch.chdir(home)
    assert "has no skills folder" in problems()
    assert "does not exist" in problems("--skills", "missing")
    assert "There are no skills" in problems("--skills", ".")


@pytest.mark.parametrize(
    ("command", "rest", "told"),
    [
        ("/gone/skillsift hook", {}, "/gone/skillsift is gone"),
        ("/bin/sh -m skillsift hook --skils x", {}, "'--skils' is not a flag"),
        ("/bin/sh -m skillsift hook", {"disableAllHooks": True}, "switches the hook off"),
    ],
)
def test_a_fault_in_the_hosts_settings_is_named(home, monkeypatch, command, rest, told):
    monkeypatch.chdir(home)
    (home / ".claude").mkdir()
    hooks = {"UserPromptSubmit": [{"hooks": [{"command": command}]}]}
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks} | rest))
    assert told in problems()


@pytest.mark.slow
def test_a_folder_that_is_not_private_is_named(newcomer, project):
    newcomer.private.mkdir()
    newcomer.private.chmod(0o755)
    status, out, _ = newcomer.run("--check", cwd=project)
    assert status == 1
    assert f"{newcomer.private} must be a folder that only you can open" in out
