import shutil
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift import Router, Skill
from skillsift.errors import InputError
from skillsift.files import parse_yaml
from skillsift.tuning import save_edit, yaml_text

HEAD = "---\n# mine\nname: weather\ndescription: Forecast rain, wind and temperature.\n"
BODY = "---\n\n# Weather\n\ntags: [not, these]\n---\n"
# The two halves of `tune --apply`, so that a fault can strike after the drafts have been checked.
PLAN = """
from skillsift.tuning import saving
planned = saving.revisions(router, dict.fromkeys(["recipes", "weather"], saving.Edit(add_tags="雨伞")))
"""
WRITE = "saving.write(router, planned)"


@pytest.fixture
def manifest(project):
    return project / "skills/weather/SKILL.md"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "metadata:\n  tags: umbrella, 雨伞\n"),
        ("metadata:\nlicense: MIT\n", "metadata:\n  tags: umbrella, 雨伞\nlicense: MIT\n"),
        (
            "metadata:\n    by: me  # who\n\nx: 1\n",
            "metadata:\n    by: me  # who\n    tags: umbrella, 雨伞\n\nx: 1\n",
        ),
        ("metadata: {by: me}\n", 'metadata: {by: me, tags: "umbrella, 雨伞"}\n'),
        ("tags: [sun, 'fog']  # few\n", "tags: [sun, 'fog', umbrella, 雨伞]  # few\n"),
        ("tags: []\n", "tags: [umbrella, 雨伞]\n"),
        ("tags:\n", "tags: umbrella, 雨伞\n"),
        ("Tags:\n- sun # hot\n\n# next\nx: 1\n", "Tags:\n- sun # hot\n- umbrella\n- 雨伞\n\n# next\nx: 1\n"),
        ("keywords: sun, fog # few\n", "keywords: sun, fog, umbrella, 雨伞 # few\n"),
        ('metadata:\n  tags: "sun"\n', 'metadata:\n  tags: "sun, umbrella, 雨伞"\n'),
        (
            "metadata:\n  hermes:\n    tags: [sun]\n",
            "metadata:\n  hermes:\n    tags: [sun, umbrella, 雨伞]\n",
        ),
        ("note: Invalid: YAML\ntags: [umbrella]\n", "note: Invalid: YAML\ntags: [umbrella, 雨伞]\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_tags_go_where_the_file_has_its_tags(load, manifest, before, after, line_end):
    manifest.write_text(HEAD + before + BODY, "utf-8", newline=line_end)
    router = load()
    assert save_edit(router, "weather", add_tags=["umbrella", "雨伞"]) == [manifest]
    assert manifest.read_bytes() == (HEAD + after + BODY).replace("\n", line_end).encode()
    assert router.skill("weather").tags[-2:] == ("umbrella", "雨伞")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags: [Sun, fog]\n", "tags: [fog]\n"),
        ("tags: [fog, sun]\n", "tags: [fog]\n"),
        ("tags:\n  - sun\n  - fog # thick\n", "tags:\n  - fog # thick\n"),
        ("metadata:\n  tags: fog, sun\n", "metadata:\n  tags: fog\n"),
    ],
)
def test_a_dropped_tag_leaves_its_neighbours(load, manifest, before, after):
    manifest.write_text(HEAD + before + BODY)
    save_edit(load(), "weather", drop_tags="sun")
    assert manifest.read_text() == HEAD + after + BODY


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_the_encoding_and_the_permissions_stay(load, manifest, encoding):
    text = f"{HEAD}tags: [查询天气预报, 明天会不会下雨]\n{BODY}"
    manifest.write_text(text, encoding)
    manifest.chmod(0o640)
    save_edit(load(), "weather", add_tags="雨伞")
    assert manifest.read_bytes() == text.replace("下雨]", "下雨, 雨伞]").encode(encoding)
    assert manifest.stat().st_mode & 0o777 == 0o640


def test_every_starter_skill_takes_every_kind_of_edit_in_place(starter_folder, tmp_path, monkeypatch):
    shutil.copytree(starter_folder, tmp_path / "skills")
    monkeypatch.chdir(tmp_path)
    router = Router.load("skills", keywords_only=True)
    changes = {
        "add_tags": "no",
        "examples": ["a: b #1", "再来"],
        "not_for": "x, y",
        "description": "New: it's",
    }
    for skill in list(router.skills):
        wanted = router.edited(skill.name, **changes).skill(skill.name)
        assert save_edit(router, skill.name, **changes) == [skill.path]
        assert router.skill(skill.name).model_dump(exclude={"front_matter"}) == wanted.model_dump(
            exclude={"front_matter"}
        )


def test_new_examples_are_strings_under_metadata_as_the_spec_wants(load):
    router = load()
    for examples in (["Is it cold?"], ["Frost: tonight?", "冷吗"]):
        save_edit(router, "weather", examples=examples, not_for=["climate", "tides"])
    assert router.skill("weather").front_matter["metadata"] == {
        "examples": "Is it cold?\nFrost: tonight?\n冷吗",
        "not_for": "climate\ntides",
    }


@pytest.mark.parametrize("text", ["No front matter, only rain.", f"{HEAD}a: &t [sun]\ntags: *t\n{BODY}"])
def test_a_file_that_would_not_read_back_right_is_left_to_the_overlay(load, manifest, text):
    manifest.write_text(text)
    router = load()
    assert save_edit(router, "weather", add_tags="umbrella") == [router.settings.overlay]
    assert manifest.read_text() == text
    assert "umbrella" in load().skill("weather").tags


def test_skills_that_the_user_does_not_own_go_to_the_overlay(project, manifest):
    archive = shutil.make_archive(project / "published", "zip", project / "skills")
    (project / "tools.jsonl").write_text('{"name": "weather", "description": "Forecast the rain."}')
    manifest.chmod(0o444)
    for source in (archive, "tools.jsonl", "skills", Skill(name="weather", description="Forecast the rain.")):
        router = Router.load(source, keywords_only=True, cache=project / "cache")
        assert save_edit(router, "weather", add_tags="umbrella") == [router.settings.overlay]
        assert router.skill("weather").tags == ("umbrella",)
        router.settings.overlay.unlink()


@pytest.mark.parametrize("name", ["overlay.yaml", "overlay.json"])
def test_the_overlay_gathers_edits(load, project, name):
    router = load(overlay=name)
    save_edit(router, "weather", overlay=True, add_tags=["sun", "fog"])
    save_edit(router, "recipes", overlay=True, not_for="cocktails")
    save_edit(router, "weather", drop_tags="sun", add_tags="雨伞", description="Rain: or not")
    weather, recipes = map(load(overlay=name).skill, ("weather", "recipes"))
    assert (weather.tags, weather.description, recipes.not_for) == (
        ("fog", "雨伞"),
        "Rain: or not",
        ("cocktails",),
    )


def test_the_overlay_keeps_its_comments(load, project):
    path = project / "skillsift.overlay.yaml"
    path.write_text("# ours\nWeather:\n  add_tags: [sun]  # why\n")
    save_edit(load(), "weather", add_tags="fog")
    assert path.read_text() == "# ours\nWeather:\n  add_tags: [sun, fog]  # why\n"


def test_an_overlay_that_would_not_read_back_right_is_refused(load, project):
    path = project / "skillsift.overlay.yaml"
    path.write_text(text := "weather: &both\n  add_tags: [sun]\nrecipes: *both\n")
    with pytest.raises(InputError, match="anchors"):
        save_edit(load(), "weather", add_tags="fog")
    assert path.read_text() == text


@given(
    st.sampled_from(["a: [x]\nb: c\n", "a:\n- x # y\nb: c", "{a: [x], b: c}", "b: c\na: x\n"]),
    st.lists(st.text(min_size=1), min_size=1, max_size=3),
)
def test_any_text_added_to_a_list_reads_back_as_itself(text, items):
    assert parse_yaml(yaml_text.extended(text, ("a",), items)) == {"a": ["x", *items], "b": "c"}


def files_in(project):
    return {path: path.read_bytes() for path in (project / "skills").rglob("*") if path.is_file()}


def test_tune_on_a_full_disk_says_so_and_changes_nothing(with_fault, project):
    (project / "cases.yaml").write_text("- {request: start dunning, expect: [invoices]}\n")
    before = files_in(project)
    arguments = ["tune", "--cases", "cases.yaml", "--keywords-only", "--apply"]
    done = with_fault("full disk", f"exit(run({arguments}))", "from skillsift.cli.app import run", size=10)
    assert (done.returncode, "Traceback" in done.stderr, files_in(project)) == (2, False, before)
    assert "SKILL.md" in done.stderr


def test_a_disk_with_room_for_only_some_of_the_files_gets_none(with_fault, project, manifest):
    manifest.write_text(manifest.read_text() + "A long body.\n" * 100)
    before = files_in(project)
    assert "StorageError" in with_fault("full disk", WRITE, PLAN, size=1000).stderr
    assert files_in(project) == before


@pytest.mark.slow
def test_a_kill_at_any_step_leaves_each_file_old_or_new(with_fault, project, load):
    old, states = files_in(project), []
    for step in range(100):
        for path, content in old.items():
            path.write_bytes(content)
        done = with_fault("kill at a step", WRITE, f"{PLAN}router.refresh = lambda: None", step=step)
        states.append({path: path.read_bytes() for path in old})
        assert (len(load().skills), load().problems) == (3, [])
        if done.returncode != -signal.SIGKILL:
            break
    new = states[-1]
    assert (done.returncode, states[0], sum(new[path] != old[path] for path in old)) == (0, old, 2)
    assert all(state[path] in (old[path], new[path]) for state in states for path in old)
