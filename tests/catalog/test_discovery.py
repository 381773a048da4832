import os
import subprocess
import sys

import pytest

from skillsift.catalog.discovery import MAX_DEPTH, default_roots
from skillsift.errors import InputError

SKILL = "---\ndescription: Does a thing\n---\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def places(found):
    return [entry.place for entry in found[0]]


def test_skills_are_found_at_any_depth_and_in_order(write, find):
    for place in ("b/SKILL.md", "a/x/y/skill.md", "b/nested/SKILL.md", ".curated/c/skill.yaml"):
        write(f"skills/{place}", SKILL)
    assert places(find()) == [".curated/c", "a/x/y", "b", "b/nested"]


def test_resources_and_tooling_hold_no_skills(write, find):
    for place in ("a", "a/assets/b", "a/references/c/d", "node_modules/e", ".git/f", "assets/g"):
        write(f"skills/{place}/SKILL.md", SKILL)
    assert places(find()) == ["a", "assets/g"]


def test_links_give_one_skill_and_the_scan_ends(write, find, tmp_path):
    folder = write("skills/real/SKILL.md", SKILL).parent
    write("beside/SKILL.md", SKILL)
    for name, target in {"a": "real", "b": "real", "gone": "nowhere", "self": "self", "up": ".."}.items():
        (folder.parent / name).symlink_to(target)
    entries, problems = find()
    assert [entry.place for entry in entries] == ["real"]
    assert [problem.file for problem in problems] == [
        str(tmp_path / "skills" / name) for name in ("gone", "self")
    ]


def test_a_skill_linked_from_two_roots_belongs_to_the_first(write, find, tmp_path):
    folder = write("one/pdf/SKILL.md", SKILL).parent
    (tmp_path / "two").mkdir()
    (tmp_path / "two/pdf").symlink_to(folder)
    assert [entry.source for entry in find(tmp_path / "two", tmp_path / "one")[0]] == ["two"]


def test_too_deep_a_folder_is_a_problem(write, find):
    write("skills/" + "d/" * MAX_DEPTH + "SKILL.md", SKILL)
    write("skills/" + "e/" * (MAX_DEPTH + 1) + "SKILL.md", SKILL)
    (_,), (problem,) = find()
    assert "folders deep" in problem.cause


def test_a_pipe_in_a_skills_place_is_never_opened(write, load):
    os.mkfifo(write("skills/a/notes.txt", "").with_name("SKILL.md"))
    assert "not a regular file" in load()[1][0].cause


def test_a_root_that_is_missing_or_of_another_kind_is_an_error(write, find):
    with pytest.raises(InputError, match="skills: does not exist"):
        find()
    with pytest.raises(InputError, match="not a kind of file"):
        find(write("notes.txt", "hello"))


def test_a_root_may_be_one_skill_or_its_file(write, only):
    path = write("pdf/SKILL.md", SKILL)
    assert only(path) == only(path.parent)
    assert only(path).name == "pdf"


@pytest.mark.parametrize(
    "place", ["SKILL.md", "schema.json", "run.py", "agents/openai.yaml", "examples/a.json"]
)
def test_the_stamp_follows_every_file_that_is_read(write, find, place):
    write("skills/a/skill.yaml", "description: Does a thing")
    before = find()[0]
    stamps = set()
    for word in ("cat", "dog", "eel"):  # the same length, each at once after a scan
        path = write(f"skills/a/{place}", word)
        stamps.add(find()[0][0].stamp)
    path.unlink()
    assert len(stamps - {before[0].stamp}) == 3
    assert find()[0] == before


def test_other_data_does_not_change_a_scan(write, find):
    write("skills/a/SKILL.md", SKILL)
    before = find()
    write("skills/a/cases.yaml", "- request: hello")
    write("skills/feedback.jsonl", {"request": "write a description"})
    write("skills/state.json", {"count": 1})
    assert find() == before


@pytest.mark.parametrize("link", ["other", "a/schema.json", "a/examples", "b/SKILL.md", "tools.json"])
def test_a_projects_link_to_the_outside_is_not_read(write, load, tmp_path, link):
    write("outside/SKILL.md", "secret")
    secret = write("outside/a.json", [{"name": "secret", "description": "secret", "request": "secret"}])
    root = write("project/skills/a/SKILL.md", SKILL).parent.parent
    (root / "b").mkdir()
    (root / link).symlink_to(secret if "." in link else secret.parent)
    skills, (problem,) = load(root, within=tmp_path / "project")
    assert "leads out of" in problem.cause
    assert not any("secret" in skill.model_dump_json() for skill in skills)


def test_a_root_that_links_outside_is_read_only_when_the_user_chose_it(write, find, tmp_path):
    write("outside/a/SKILL.md", SKILL)
    (root := write("project/README", "").with_name("skills")).symlink_to(tmp_path / "outside")
    assert places(find(root, within=root.parent)) == []
    assert places(find(root)) == ["a"]


def test_the_users_own_links_are_followed_when_they_work_in_their_home(write, find, home, tmp_path):
    write("outside/SKILL.md", SKILL)
    (root := home / ".claude/skills").mkdir(parents=True)
    (root / "a").symlink_to(tmp_path / "outside")
    assert places(find(*default_roots(home), within=home)) == ["a"]


def test_labels_are_short_and_unique(write, find, home):
    roots = ["project/.claude/skills", "home/.claude/skills", "project/skills", "x/lib", "y/lib"]
    entries, _ = find(*(write(f"{root}/a/SKILL.md", SKILL).parent.parent for root in roots))
    assert [entry.source for entry in entries] == [
        ".claude/skills",
        "~/.claude/skills",
        "skills",
        "x/lib",
        "y/lib",
    ]


def test_default_roots_are_skills_else_the_hosts_folders(tmp_path, home):
    with pytest.raises(InputError, match="--skills"):
        default_roots(tmp_path)
    hosts = [tmp_path / ".claude/skills", home / ".agents/skills"]
    for folder in hosts:
        folder.mkdir(parents=True)
    assert default_roots(tmp_path) == list(map(str, hosts))
    (tmp_path / "skills").mkdir()
    assert default_roots(tmp_path) == [str(tmp_path / "skills")]


def test_a_name_that_is_not_utf8_is_a_problem(write, load):
    write("skills/a/SKILL.md", SKILL)
    write(os.fsdecode(b"skills/\xba\xcf/SKILL.md"), SKILL)
    (_,), (problem,) = load()
    assert b"not UTF-8" in str(problem).encode()


def test_discovery_imports_no_parser():
    code = "import sys, skillsift.catalog.discovery; print({'yaml', 'charset_normalizer'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
