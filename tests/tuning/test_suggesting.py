from dataclasses import replace
from pathlib import Path

import pytest

from skillsift import Case, Router, Skill, evaluate, load_cases, suggest
from skillsift.catalog.cases import cases_to_yaml
from skillsift.errors import InputError
from skillsift.evaluation import Decision
from skillsift.tuning import Calibration
from skillsift.tuning.proposals import Boundaries, Examples, Tags
from skillsift.tuning.vetting import vetted

JARGON = ["start a kestrel sweep", "kestrel sweep for the north", "run the kestrel sweep today"]
CASES = [
    *(Case(request=request, expect=["invoices"]) for request in JARGON),
    Case(request="weather forecast with rain for the city", expect=["weather"]),
    Case(request="cooking recipes for a vegan diet", expect=["recipes"]),
    Case(request="who won the chess final", kind="negative"),
]


def decided(request, first, **labels):
    return Decision(Case(request=request, **labels), "match", (first,), (first,))


def test_a_word_that_recurs_in_failing_cases_becomes_a_tag_and_mends_unseen_ones(project):
    before = {path: path.read_bytes() for path in project.rglob("*.md")}
    found = suggest(Router.load("skills"), CASES, only="tags")
    assert list(found.edits) == ["invoices"]
    assert "kestrel" in " ".join(found.edits["invoices"].add_tags)
    assert found.gain.won
    assert not found.gain.lost
    assert {path: path.read_bytes() for path in project.rglob("*.md")} == before


def test_remembering_is_no_gain(load):
    words = ["quokka zebu yak", "marimba oboe lute", "basalt gneiss schist"]
    cases = [Case(request=text + end, expect=["weather"]) for text in words for end in ("", "!")]
    found = suggest(load(), cases)
    assert not evaluate(found.router, cases).failures
    assert (len(found.gain.common), found.gain.won) == (6, [])


def test_chinese_requests_give_chinese_tags(load):
    cases = [
        Case(request=text, expect=["invoices"]) for text in ("帮我催收货款", "催收货款的事情", "请催收货款吧")
    ]
    assert suggest(load(), cases, only="tags").edits["invoices"].add_tags[0] == "催收货款"


def test_passing_cases_call_for_nothing(project):
    found = suggest(Router.load("skills"), CASES[3:])
    assert (bool(found), found.diff(), found.save()) == (False, "", [])


def test_only_a_tag_that_misleads_is_dropped():
    skills = [
        Skill(name="resize", description="Resize an image.", tags=["image", "video", "crop"]),
        Skill(name="clip", description="Cut films."),
    ]
    decisions = [
        decided(f"{verb} this video image, crop it", "resize", expect=["clip"]) for verb in ("trim", "cut")
    ]
    decisions.append(decided("crop my photo", "resize", expect=["resize"]))
    assert Tags(Router.load(skills, keywords_only=True), decisions).edit("resize", ()).drop_tags == ("video",)


def test_a_not_for_phrase_has_words_that_the_skill_never_uses(load):
    decisions = [decided("forecast the quarterly revenue", "weather", kind="boundary", reject=["weather"])]
    assert Boundaries(load(), decisions).edit("weather", ()).not_for == ("quarterly revenue",)


def test_a_stray_word_of_one_request_is_no_boundary(load):
    decisions = [decided("forecast the revenue", "weather", kind="negative")]
    assert Boundaries(load(), decisions).edit("weather", ()).not_for == ()


def test_a_saved_calibration_survives_a_restart(load):
    found = replace(suggest(load(), CASES[3:]), calibration=Calibration(keywords=1.4, threshold=0.35))
    assert '+  "threshold": 0.35' in found.diff()
    found.save()
    assert load().route("rain").threshold == 0.35


@pytest.mark.parametrize("options", [{"only": "tag"}, {"folds": 1}])
def test_bad_options_are_refused(load, options):
    with pytest.raises(InputError):
        suggest(load(), CASES, **options)


@pytest.mark.parametrize(
    ("flags", "file"), [([], "skills/invoices/SKILL.md"), (["--overlay"], "skillsift.overlay.yaml")]
)
def test_the_command_prints_a_diff_and_applies_it_only_when_told(project, cli, flags, file):
    Path("cases.yaml").write_text(cases_to_yaml(CASES))
    failures = len(evaluate(Router.load("skills"), CASES).failures)
    status, text = cli("tune", "--cases", "cases.yaml", *flags)
    assert (status, f"+++ {file}" in text, "unseen cases" in text) == (0, True, True)
    assert Router.load("skills").skill("invoices").tags == ()
    assert cli("tune", "--cases", "cases.yaml", "--apply", "--json", *flags)[1]["written"] == [
        str(project / file)
    ]
    assert len(evaluate(Router.load("skills"), CASES).failures) < failures


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Tags, Examples])
def test_on_the_starter_library_vetted_edits_lose_only_cases_at_the_threshold(starter, starter_folder, kind):
    before = evaluate(starter, load_cases(starter_folder.parent / "eval/cases/starter.yaml")).decisions
    (_, after), edits = vetted(kind(starter, before), before)
    lost = [new for old, new in zip(before, after, strict=True) if new.grade < old.grade]
    assert all(abs(each.confidence - each.threshold) < 0.05 for each in lost)
    assert any(new.grade > old.grade for old, new in zip(before, after, strict=True))
    assert all(len(edit.add_tags) <= 5 for edit in edits.values())
