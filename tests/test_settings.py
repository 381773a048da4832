import os
import re
import sys
from pathlib import Path

import pytest

from skillsift.errors import InputError
from skillsift.settings import Settings


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLSIFT_CONFIG", str(tmp_path / "user.yaml"))
    return tmp_path / "user.yaml"


def load(project, text):
    (project / "skillsift.yaml").write_text(text, encoding="utf-8")
    return Settings.load(project)


def test_arguments_beat_variables_which_beat_the_project_which_beats_the_user(project, user, monkeypatch):
    user.write_text("threads: 1")
    assert Settings.load(project).threads == 1
    assert load(project, "threads: 2").threads == 2
    monkeypatch.setenv("SKILLSIFT_THREADS", "3")
    assert Settings.load(project, threads=None).threads == 3
    assert Settings.load(project, threads=4).threads == 4


def test_paths_are_relative_to_the_file_from_any_folder_below_it(project):
    load(project, "skills: [library]")
    (project / "deep").mkdir()
    settings = Settings.load(project / "deep")
    assert settings.skills == (str(project / "library"),)
    assert settings.feedback == project / "feedback.jsonl"


def test_a_variable_lists_roots_as_path_does_and_keeps_a_url_whole(project, monkeypatch):
    monkeypatch.setenv("SKILLSIFT_SKILLS", f"a{os.pathsep}b")
    assert Settings.load(project).skills == (str(project / "a"), str(project / "b"))
    monkeypatch.setenv("SKILLSIFT_SKILLS", "file:///srv/skills.git@v1")
    assert Settings.load(project).skills == ("file:///srv/skills.git@v1",)


def test_a_pinned_version_stays_as_written(project):
    assert load(project, "pins: {pdf: 1.10, csv: 2}").pins == {"pdf": "1.10", "csv": "2"}


@pytest.mark.parametrize(
    "line",
    [
        "endpoint: http://example.invalid",
        "LLM-Endpoint: http://example.invalid",
        "api_key: secret",
        "cache: here",
        "run: {grants: all}",
        "serve: {run: true}",
        "skills: [../elsewhere]",
        "skills: ['https://example.invalid/skills.git@v1']",
        "feedback: ~/.profile",
        "log: ../log.jsonl",
    ],
)
def test_what_reaches_beyond_a_project_is_for_the_user_alone_to_set(project, user, line):
    user.write_text(line)
    assert Settings.load(project).model_fields_set >= {line.split(":")[0].lower().replace("-", "_")}
    with pytest.raises(InputError, match=r"may not set|outside the project"):
        load(project, line)


def test_a_project_cannot_send_feedback_outside_through_a_link(project, tmp_path):
    (project / "feedback.jsonl").symlink_to(tmp_path / "profile")
    with pytest.raises(InputError, match="outside the project"):
        Settings.load(project)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("skils: [a]", "Did you mean 'skills'"),
        ("threads: 0", "threads"),
        ("- a", "mapping"),
        ("a: b: c", "line 1"),
    ],
)
def test_a_mistake_is_named_with_its_file(project, text, message):
    with pytest.raises(InputError, match=rf"skillsift\.yaml: .*{message}"):
        load(project, text)


def test_a_key_is_never_shown(project):
    assert "hunter2" not in repr(Settings.load(project, api_key="hunter2"))


@pytest.mark.parametrize("name", ["skillsift.yml", "skillsift.YAML", "SkillSift.Yml"])
def test_the_file_is_found_and_confined_however_its_name_is_spelled(project, name):
    (project / "deep").mkdir()
    (project / name).write_text("threads: 3")
    settings = Settings.load(project / "deep")
    assert (settings.threads, settings.project) == (3, project)
    (project / name).write_text("api_key: secret")
    with pytest.raises(InputError, match=f"{name}: a project's file may not set"):
        Settings.load(project)


@pytest.mark.skipif(sys.platform != "linux", reason="the user's folder is elsewhere")
def test_the_users_own_file_may_end_in_yml_too(project, tmp_path, monkeypatch):
    monkeypatch.delenv("SKILLSIFT_CONFIG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "skillsift").mkdir()
    (tmp_path / "skillsift/skillsift.yml").write_text("llm_model: mine")
    assert Settings.load(project).llm_model == "mine"


def test_of_two_files_in_one_folder_neither_is_silently_ignored(project):
    (project / "skillsift.yml").write_text("threads: 1")
    with pytest.raises(InputError, match=r"both skillsift\.yaml and skillsift\.yml"):
        load(project, "threads: 2")


@pytest.mark.parametrize("written", ["[en, zh-CN]", "en, zh-CN", "en,zh-CN", f"en{os.pathsep}zh-CN"])
def test_languages_are_a_list_however_they_are_separated(project, written):
    assert load(project, f"languages: {written}").languages == ("en", "zh-CN")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_the_file_reads_alike_however_it_was_saved(project, encoding):
    (project / "skillsift.yaml").write_bytes("# 团队的技能目录\r\nskills: [技能库]\r\n".encode(encoding))
    assert Settings.load(project).skills == (str(project / "技能库"),)


def test_the_manual_lists_every_setting_and_no_other():
    page = (Path(__file__).parent.parent / "docs/settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == Settings.model_fields.keys() - {
        "project"
    }
