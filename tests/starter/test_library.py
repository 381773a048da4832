"""The starter library and its cases, as skillsift reads them."""

import pytest
from jsonschema import Draft202012Validator

from skillsift.catalog.cases import load_cases, own_cases
from skillsift.catalog.discovery import scan
from skillsift.catalog.reading import read


@pytest.fixture(scope="module")
def library(starter_folder, tmp_path_factory):
    entries, problems = scan([str(starter_folder)], tmp_path_factory.mktemp("cache"))
    skills = {}
    for [skill], more in map(read, entries):
        skills[skill.name] = skill
        problems += more
    assert problems == []
    return skills


def test_every_skill_loads_as_written_and_is_in_the_readme(library, starter_folder):
    readme = (starter_folder / "README.md").read_text("utf-8")
    assert len(library) == len([folder for folder in starter_folder.glob("*/*") if folder.is_dir()])
    for name, skill in library.items():
        assert skill.tags and skill.examples and skill.not_for and not skill.repairs, name
        assert name in readme


def test_a_skill_has_either_code_and_a_schema_or_steps_to_follow(library):
    for skill in library.values():
        if skill.entry:
            Draft202012Validator.check_schema(skill.input_schema)
        else:
            assert "\n1. " in skill.body, skill.name


def test_what_cannot_be_taken_back_needs_the_user(library):
    assert library["send-email"].confirm
    assert library["publish-release"].tier == "manual"


def test_cases_cover_every_skill_and_repeat_no_example(library, starter_folder):
    cases = load_cases(starter_folder.parent / "eval/cases") + own_cases(library.values())
    assert {name for case in cases for name in case.expect + case.reject} == set(library)
    examples = {example for skill in library.values() for example in skill.examples}
    assert not examples & {case.request for case in cases}
