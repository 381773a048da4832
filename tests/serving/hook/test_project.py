import pytest

from skillsift import Router
from skillsift.catalog.roots import default_roots
from skillsift.serving.hook.hosts import HOSTS
from skillsift.serving.hook.project import Project


def make(base, *places):
    """A skill for each place, or an empty file where the place ends in a dot."""
    for place in places:
        path = base / (place[:-1] if place.endswith(".") else f"{place}/SKILL.md")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("" if place.endswith(".") else f"---\ndescription: Does {path.parent.name}.\n---\n")


def names(folder):
    folder.mkdir(parents=True, exist_ok=True)
    settings = Project.of(folder, folder, ["--keywords-only"]).settings
    return {skill.name for skill in Router.load(settings=settings).skills}


def test_the_hosts_folders_count_at_every_level_of_a_repository(home):
    make(home, ".claude/skills/mine", "code/.claude/skills/beyond", "code/repo/.git.")
    make(home / "code/repo", ".claude/skills/top", "a/.agents/skills/inner", "b/.claude/skills/sibling")
    assert names(home / "code/repo/a/src") == {"mine", "top", "inner"}


@pytest.mark.parametrize("mark", [".git.", "skillsift.yaml."])
def test_a_projects_skills_folder_is_found_from_a_subfolder(home, tmp_path, mark):
    make(home, ".claude/skills/mine")
    make(tmp_path / "project", mark, "skills/top")
    assert names(tmp_path / "project/src/deep") == {"top"}


def test_a_folder_of_source_code_named_skills_hides_nothing(home):
    make(home, ".claude/skills/mine", "game/.git.", "game/.claude/skills/top", "game/src/skills/fireball.py.")
    assert names(home / "game/src") == {"mine", "top"}


def test_outside_a_repository_it_looks_up_only_within_the_home_folder(home, tmp_path):
    make(home, ".claude/skills/mine", ".git.", "work/.claude/skills/top", "work/skills/neighbour")
    assert names(home / "work/notes") == {"mine", "top"}
    make(tmp_path, "public/.claude/skills/anyones")
    assert names(tmp_path / "public/notes") == {"mine"}


def test_subfolders_of_a_project_share_one_router(home):
    make(home, ".claude/skills/mine", "repo/.git.", "repo/a/x.", "repo/b/x.")
    one, other = (Project.of(home / "repo" / name, home, []).settings for name in "ab")
    assert one == other


def test_a_link_out_of_the_project_is_not_followed_from_a_subfolder(home):
    make(home, "private/plans", "repo/.git.", "repo/.claude/skills/top", "repo/a/.claude/skills/inner")
    for place in ("repo", "repo/a"):
        (home / place / ".claude/skills/plans").symlink_to(home / "private/plans")
    assert names(home / "repo/a") == {"top", "inner"}


@pytest.mark.parametrize(
    ("host", "variable", "within"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "."),
        ("codex", "CODEX_HOME", "."),
        ("gemini", "GEMINI_CLI_HOME", ".gemini"),
    ],
)
def test_a_hosts_variable_moves_its_skills_with_its_settings(home, monkeypatch, host, variable, within):
    moved = home / "profile" / within
    make(home, f".{host}/skills/left-behind", "dotfiles/linked")
    make(moved, "skills/moved")
    (moved / "skills/linked").symlink_to(home / "dotfiles/linked")
    monkeypatch.setenv(variable, "~/profile")
    assert names(home) == {"moved", "linked"}
    assert default_roots(home) == [str(moved / "skills")]
    assert HOSTS[host].user_file().parent == moved
