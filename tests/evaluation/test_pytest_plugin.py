import subprocess
import sys

import pytest

from skillsift.catalog.cases import cases_to_yaml


@pytest.fixture
def run_pytest(tmp_path, cases, catalogue, monkeypatch):
    monkeypatch.setenv(
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"
    )  # others are slow; -p finds ours by its entry point
    (tmp_path / "mine.yaml").write_text(cases_to_yaml([cases[0], *cases]))
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_light(): assert not {'numpy', 'skillsift.routing'} & set(sys.modules)"
    )

    def run(*arguments, skills=catalogue):
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "skillsift",
            f"--skillsift-skills={skills}",
            *arguments,
        ]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120).stdout

    return run


def test_the_plugin_does_nothing_unless_asked(run_pytest):
    assert run_pytest().splitlines()[-1].startswith("1 passed")


def test_each_case_is_a_test(run_pytest):
    out = run_pytest("--skillsift-cases=mine.yaml", "-k", "not light")
    assert "1 failed, 5 passed" in out
    assert "FAILED skillsift::tune my guitar strings" in out
    assert "shared words" in out


@pytest.mark.slow
def test_cases_in_the_settings_run_unless_tests_are_named(run_pytest, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nskillsift_cases = mine.yaml")
    assert "2 passed, 5 deselected" in run_pytest("-k", "bake-bread")
    assert run_pytest("test_own.py").splitlines()[-1].startswith("1 passed")


@pytest.mark.slow
def test_skills_own_cases_run_and_a_bad_name_is_one_plain_error(run_pytest, write_skill, tmp_path):
    cases = write_skill("brew-tea", "Steep green tea.").with_name("cases.yaml")
    cases.write_text("- steep some green tea")
    assert "1 passed" in run_pytest("--skillsift", "-k", "positive", skills="skills")
    cases.write_text("- {request: tea, expect: brew-te}")
    out = run_pytest("--skillsift", skills="skills")
    assert "Did you mean 'brew-tea'?" in out
    assert "Traceback" not in out


@pytest.mark.slow
def test_manual_and_beta_skills_pass_once_let_in(run_pytest, write_skill, monkeypatch):
    monkeypatch.setenv("SKILLSIFT_KEYWORDS_ONLY", "true")
    skill = write_skill("brew-tea", "Steep green tea.", "tier: manual", "status: beta")
    skill.with_name("cases.yaml").write_text("- steep green tea")
    asked = ("--skillsift", "-k", "positive", "--skillsift-beta")
    assert "1 failed" in run_pytest(*asked, skills="skills")
    assert "1 passed" in run_pytest(*asked, "--skillsift-enable=brew-*", skills="skills")
