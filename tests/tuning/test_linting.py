import json

import pytest

from skillsift import Router, Skill, lint
from skillsift.errors import InputError

GOOD = "Convert audio files between MP3, FLAC and WAV."
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
OTHERS = [
    Skill(name="weather", description="Give the weather forecast for a city, with rain and temperature."),
    Skill(name="invoices", description="Create and send invoices to customers, and track payments."),
    Skill(name="recipes", description="Find cooking recipes by ingredient, cuisine or diet."),
    Skill(name="flights", description="Search and book airline tickets between two airports."),
    Skill(name="workouts", description="Plan gym exercises for strength and endurance."),
]


def rules(findings):
    return {each.rule: each.severity for each in findings if each.rule not in ("no-boundary", "no-examples")}


def lint_skills(*skills):
    return lint(Router.load(skills, keywords_only=True))


def test_a_sound_skill_has_no_finding_and_a_full_score(write_skill, tmp_path):
    write_skill("audio", f"{GOOD} Not for video.", "metadata:", "  examples: Make this an MP3")
    findings = lint(Router.load(tmp_path / "skills", keywords_only=True))
    assert (list(findings), findings.scores) == ([], {"audio": 100})


@pytest.mark.parametrize(
    ("name", "description", "lines", "expected"),
    [
        ("Audio", GOOD, [], {"spec-name": "error"}),
        ("a--b", GOOD, [], {"spec-name": "error"}),
        ("a" * 65, GOOD, [], {"spec-name": "error"}),
        ("音频", GOOD, [], {}),
        ("to_audio", GOOD, [], {"snake-case-name": "note"}),
        ("audio", GOOD, ["author: me"], {"extra-keys": "note"}),
        ("audio", GOOD, ["compatibility: " + "x" * 501], {"spec-length": "error"}),
        ("audio", GOOD * 30, [], {"spec-length": "error"}),
        ("audio", GOOD * 15, [], {"long-description": "warning"}),
        ("audio", f"{GOOD} Triggers on: mp3", [], {"front-matter": "error"}),
        ("audio", "Helps with various document tasks.", [], {"vague-description": "warning"}),
        ("audio", "一个帮助处理各种任务的工具", [], {"vague-description": "warning"}),
        ("audio", f"{GOOD} Use this for everything.", [], {"vague-description": "warning"}),
        ("audio", "合并和拆分 PDF 文档", [], {}),
    ],
)
def test_each_fault_of_a_file_has_its_rule(write_skill, tmp_path, name, description, lines, expected):
    path = write_skill(name, description, *lines)
    findings = lint(Router.load(tmp_path / "skills", keywords_only=True))
    assert rules(findings) == expected
    assert all(each.file == str(path) and each.remedy for each in findings)


def test_a_name_must_be_its_folders(write_skill, load):
    path = write_skill("audio", GOOD)
    path.parent.rename(path.parent.with_name("sound"))
    assert rules(lint(load())) == {"spec-name": "error"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"input_schema": {"properties": {name: {} for name in "abcde"}}}, set()),
        ({"input_schema": {"properties": {name: {} for name in "abcdef"}}}, {"many-parameters"}),
        ({"input_schema": {"properties": {"a": {"items": SCHEMA}}}}, {"nested-parameters"}),
        (
            {"input_schema": {"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": SCHEMA}}},
            {"nested-parameters"},
        ),
        ({"input_schema": SCHEMA, "sample_calls": [{"request": {"city": "Oslo"}}]}, set()),
        ({"input_schema": SCHEMA, "sample_calls": [{"request": {"city": 5}}]}, {"broken-example"}),
        ({"input_schema": {"$ref": "#/nowhere"}, "sample_calls": [{"request": {}}]}, {"broken-example"}),
        ({"dependencies": ["ffmpeg"]}, {"missing-dependency"}),
        ({"requires": ["audio"]}, {"circular-dependency"}),
    ],
)
def test_schemas_examples_and_dependencies_are_checked(fields, expected):
    assert set(rules(lint_skills(Skill(name="audio", description=GOOD, **fields)))) == expected


def test_a_circle_is_spelt_out_in_order():
    needs = {"a": "b", "b": "c", "c": "a", "d": "a"}
    findings = lint_skills(*(Skill(name=name, description=GOOD, requires=[needs[name]]) for name in needs))
    (circle,) = [each for each in findings if each.rule == "circular-dependency"]
    assert circle.message in "a needs b needs c needs a needs b needs c"
    assert sorted(circle.skills) == ["a", "b", "c"]


def test_namesakes_are_told_apart_by_id():
    first = lint_skills(Skill(name="weather", description=GOOD), *OTHERS)[0]
    assert (first.rule, first.skills) == ("duplicate-name", ("code:weather", "code:weather#2"))


def test_a_tag_on_most_skills_says_nothing():
    findings = lint_skills(*(skill.model_copy(update={"tags": ("AI", skill.name)}) for skill in OTHERS))
    assert [each.message for each in findings if each.rule == "common-tag"] == [
        "the tag 'ai' is on 5 of 5 skills"
    ]


def test_cases_count_wherever_they_are_kept(load, project):
    (project / "skills/weather/cases.yaml").write_text("- request: is it cold")
    (project / "cases.yaml").write_text("- {request: soup, expect: recipes}")
    findings = lint(load(), project / "cases.yaml")
    assert [each.skills for each in findings if each.rule == "no-examples"] == [("invoices",)]


@pytest.mark.parametrize("others", [[], OTHERS])
def test_a_conflict_comes_with_the_words_shared_and_those_that_set_apart(others):
    merge = Skill(name="pdf-merge", description="Merge several PDF files into one document.")
    join = Skill(name="pdf-join", description="Combine PDF files into a single document, with bookmarks.")
    (conflict,) = [each for each in lint(Router.load([merge, join, *others])) if each.rule == "conflict"]
    assert set(conflict.skills) == {"pdf-merge", "pdf-join"}
    assert "pdf" in conflict.details["shared"]
    assert "bookmarks" in conflict.details["apart"]["pdf-join"]


def test_a_chinese_conflict_is_told_in_whole_words():
    skills = [
        Skill(name=name, description=f"合并和拆分文档的{part}")
        for name, part in [("a", "页面"), ("b", "章节")]
    ]
    (conflict,) = [each for each in lint_skills(*skills) if each.rule == "conflict"]
    assert set(conflict.details["shared"]) == {"合并", "拆分", "文档"}
    assert conflict.details["apart"] == {"a": ("页面",), "b": ("章节",)}


def test_a_skill_that_claims_others_subjects_is_greedy():
    greedy = Skill(
        name="assistant", description="Weather, invoices, cooking recipes, airline tickets and gym plans."
    )
    findings = lint(Router.load([greedy, *OTHERS]))
    assert [each.skills for each in findings if each.rule == "greedy"] == [("assistant",)]
    assert next(iter(findings.scores)) == "assistant"
    assert rules(lint(Router.load(OTHERS))) == {}


def test_the_starter_library_has_no_error(starter):
    assert lint(starter).counts["error"] == 0


def test_findings_show_in_a_notebook_as_text():
    assert "<b>" not in lint_skills(Skill(name="<b>", description="<b>"))._repr_html_()


def test_an_unknown_rule_is_refused(load):
    with pytest.raises(InputError, match="conflict"):
        lint(load(), ignore=["conflicts"])


def test_the_exit_status_follows_errors(project, cli, write_skill):
    write_skill("vague", "Does stuff.")
    assert [cli("lint", "--keywords-only", *flags)[0] for flags in ([], ["--strict"])] == [0, 1]
    write_skill("Bad", GOOD)
    (project / "skills/weather/schema.json").write_text("{")
    status, report = cli("lint", "--keywords-only", "--json")
    assert status == 1
    assert [(each["rule"], each["skills"]) for each in report["findings"][:2]] == [
        ("unreadable", []),
        ("spec-name", ["Bad"]),
    ]
    assert cli("lint", "recipes", "--keywords-only")[0] == 0
    assert cli("lint", "--keywords-only", "--ignore", "spec-name", "--ignore", "unreadable")[0] == 0


def test_a_large_library_prints_its_worst_and_counts_the_rest(project, cli):
    records = [
        {"name": f"tool{n}", "description": f"Edit records of kind k{n}x, quickly."} for n in range(300)
    ]
    (project / "tools.json").write_text(json.dumps([*records, {"name": "tool7", "description": GOOD}]))
    _, text = cli("lint", "--keywords-only", "--skills", "tools.json")
    assert text.startswith("error [duplicate-name]")
    assert len(text.splitlines()) < 80
