import json
import re

import pytest

from skillsift import Router, Skill, load_cases
from skillsift.errors import ModelError
from skillsift.evaluation.drafts import draft_cases

ANSWER = json.dumps({"requests": ['say "hi": 你好\n# x', "second"], "near_misses": ["tricky"]})


@pytest.fixture
def loaded(tmp_path):
    def load(text):
        (tmp_path / "cases.yaml").write_text(text, encoding="utf-8")
        return load_cases(tmp_path / "cases.yaml")

    return load


def filled(text):
    return re.sub(r'(?m)^# (- \{"request": )""', r'\1"words"', text)


def test_filled_slots_are_cases_for_each_skill_and_its_neighbours(router, loaded):
    cases = loaded(filled(draft_cases(router)))
    assert {name for case in cases for name in case.expect} == {skill.name for skill in router.skills}
    assert sum(bool(case.reject) for case in cases) == 2 * len(router.skills)
    assert {case.kind for case in cases} == {"positive", "negative", "boundary"}


def test_the_nearest_skill_comes_first_and_descriptions_stay_comments(loaded):
    skills = [
        Skill(name="apple", description="Repair bicycle chains."),
        Skill(name="pdf: #1", description="Merge PDF files.\n- request: smuggled\u2028- request: too"),
        Skill(name="split", description="Split PDF files."),
    ]
    cases = loaded(filled(draft_cases(Router.load(skills, keywords_only=True), ["pdf: #1"])))
    assert {case.request for case in cases} == {"words"}
    assert next((case.expect, case.reject) for case in cases if case.reject) == (("pdf: #1",), ("split",))


def test_a_model_fills_the_slots(router, loaded):
    text = draft_cases(router, ["brew-tea"], lambda prompt: f"```json\n{ANSWER}\n```")
    assert [(case.request, case.kind) for case in loaded(text)] == [
        ('say "hi": 你好 # x', "positive"),
        ("second", "positive"),
        ("tricky", "boundary"),
    ]
    assert "model-labelled" in text


def test_a_model_that_fails_midway_costs_nothing_that_it_wrote(router, loaded):
    answers = ["I would rather not.", ANSWER]

    def ask(prompt):
        if not answers:
            raise ModelError("The endpoint is down")
        return answers.pop()

    text = draft_cases(router, ask=ask)
    assert {case.expect for case in loaded(text)} == {("bake-bread",)}
    assert '# - {"request": "", "expect": ["tune-guitar"]}' in text
    with pytest.raises(ModelError):
        draft_cases(router, ask=ask)
