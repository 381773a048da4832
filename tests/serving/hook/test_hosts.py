import json
import shutil

import pytest

from skillsift import Router, SkillsiftError
from skillsift.serving.hook.hosts import HOSTS, host_of


def save(path, content, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)


def left(host, project, *roots):
    router = Router.load([*roots, project / ".claude/skills"], keywords_only=True)
    access = HOSTS[host].opt_outs([project]).access(router.skills)
    return set(router.rank("anything", access=access).names)


def test_each_host_is_told_by_its_input():
    assert host_of({"hook_event_name": "UserPromptSubmit", "prompt_id": "1"}) is HOSTS["claude"]
    assert host_of({"hook_event_name": "UserPromptSubmit", "turn_id": "1"}) is HOSTS["codex"]
    assert host_of({"hook_event_name": "BeforeAgent"}) is HOSTS["gemini"]


def test_claudes_overrides_are_layered_and_bind_no_other_host(home, project):
    own = {"weather": "off", "pdf-merge": "user-invocable-only", "send-email": "off"}
    save(home / ".claude/settings.json", {"skillOverrides": own}, "utf-8-sig")
    save(project / ".claude/settings.local.json", {"skillOverrides": {"send-email": "name-only"}})
    assert left("claude", project) == {"send-email"}
    assert len(left("codex", project)) == 3


def test_claude_knows_a_skill_by_its_folder_or_link_and_may_deny_it(home, project):
    (project / ".claude/skills/weather").rename(project / "elsewhere")
    (project / ".claude/skills/forecast").symlink_to(project / "elsewhere")
    rules = {"skillOverrides": {"forecast": "off"}, "permissions": {"deny": ["Skill(send-email *)", 7]}}
    save(project / ".claude/settings.json", rules)
    assert left("claude", project) == {"pdf-merge"}


def test_codex_disables_by_name_or_by_the_path_of_any_copy(home, project):
    copy = shutil.copytree(project / ".claude/skills/weather", home / "copies/weather")
    rules = f"[[skills.config]]\npath = '{copy}/SKILL.md'\nenabled = false\n"
    rules += "[[skills.config]]\nname = 'send-email'\nenabled = false\n"
    save(home / ".codex/config.toml", rules)
    assert left("codex", project) == {"pdf-merge"}
    (copy / "SKILL.md").write_text("Another skill of the same name.")
    assert left("codex", project) == {"pdf-merge", "weather"}


def test_geminis_disabled_lists_add_up_and_may_have_comments(home, project):
    save(home / ".gemini/settings.json", '{\n// mine\n"skills": {"disabled": ["Weather"]}}')
    save(project / ".gemini/settings.json", {"skills": {"disabled": ["send-email"]}})
    assert left("gemini", project) == {"pdf-merge"}


@pytest.mark.parametrize(
    ("host", "settings"),
    [("claude", {"permissions": {"deny": ["Skill"]}}), ("gemini", {"skills": {"enabled": False}})],
)
def test_a_host_may_switch_every_skill_off(home, project, host, settings):
    save(home / f".{host}/settings.json", settings)
    assert left(host, project) == set()


@pytest.mark.parametrize(
    ("host", "file"), [("claude", ".claude/settings.json"), ("codex", ".codex/config.toml")]
)
def test_unreadable_settings_are_an_error_not_an_absence_of_opt_outs(home, project, host, file):
    save(home / file, '{"skillOverrides": ')
    with pytest.raises(SkillsiftError, match="is not valid"):
        left(host, project)
