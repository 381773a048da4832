import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skillsift.catalog.records import skill_from_tool
from skillsift.errors import InputError

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
WEATHER = {"name": "weather", "description": "查天气"}
RECORDS = [WEATHER, {"name": "news", "description": "Headlines", "body": "More", "tags": ["press"]}]

KEYS = """type name description body tags examples request metadata parameters input_schema properties
required items timeout tier env error_codes function _id text"""
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)


@pytest.mark.parametrize(
    "definition",
    [
        {"type": "function", "function": WEATHER | {"parameters": SCHEMA}},
        {"type": "function", "parameters": SCHEMA} | WEATHER,
        WEATHER | {"input_schema": SCHEMA},
        WEATHER | {"inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}},
    ],
)
def test_every_tool_format_gives_the_same_skill(definition):
    skill = skill_from_tool(definition)
    assert (skill.name, skill.description, skill.input_schema) == ("weather", "查天气", SCHEMA)


def test_a_tool_needs_a_name():
    with pytest.raises(InputError, match="no name"):
        skill_from_tool({"description": "Nameless"})


@given(st.dictionaries(st.sampled_from(KEYS.split()[:-3]), values))
def test_no_value_of_any_field_stops_a_record(record):
    assert json.loads(skill_from_tool(record | {"name": "a"}).model_dump_json())["name"] == "a"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"tools": RECORDS})),
        ("a.json", json.dumps({"jsonrpc": "2.0", "result": {"tools": RECORDS}})),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.JSONL", "\r\n\r\n".join(map(json.dumps, RECORDS))),
        (
            "a.yml",
            yaml.safe_dump({"skills": {record["name"]: record for record in RECORDS}}, sort_keys=False),
        ),
    ],
)
def test_a_catalogue_counts_as_a_root_and_inside_one(write, load, name, text):
    path = write(f"skills/{name}", text)
    for root in (path, path.parent):
        skills, problems = load(root)
        assert [(skill.name, skill.body, skill.path) for skill in skills] == [
            ("weather", "", path),
            ("news", "More", path),
        ]
        assert problems == []


def test_a_bad_record_stops_no_other_and_a_repeated_name_gets_its_own_id(write, load):
    good = json.dumps(WEATHER)
    skills, problems = load(write("a.jsonl", f'{good}\n{{"name": \n{{"description": "x"}}\n7\n{good}\n'))
    assert [skill.id for skill in skills] == ["a.jsonl:a.jsonl#weather", "a.jsonl:a.jsonl#weather~2"]
    assert [problem.cause[:6] for problem in problems] == ["line 2", "line 3", "line 4"]


def test_unrelated_data_in_a_folder_is_passed_over_in_silence(write, load):
    write("skills/package.json", WEATHER)
    write("skills/plugin.json", WEATHER | {"version": "1.0"})
    write("skills/labels.yml", "- {name: bug, description: Broken, color: red}")
    write("skills/index.json", {"skills": [WEATHER | {"path": "weather/SKILL.md"}]})
    write("skills/more-cases.yaml", "- {request: write a description, expect: weather}")
    write("skills/chart.yaml", "description: {{ .Values.text }}")
    write("skills/openapi.yaml", "info: {name: api, description: An API}")
    assert load() == ([], [])


def test_a_broken_catalogue_in_a_folder_is_a_problem(write, load):
    path = write("skills/weather.json", json.dumps(RECORDS)[:-1])
    assert [problem.file for problem in load()[1]] == [str(path)]


def test_a_named_file_that_is_no_catalogue_is_a_problem(write, load):
    assert "not a list of skills" in load(write("a.json", {"count": 1}))[1][0].cause


def test_a_beir_corpus_is_a_catalogue(write, only):
    skill = only(write("set/corpus.jsonl", {"_id": "d1", "title": "Weather", "text": "Forecasts"}).parent)
    assert (skill.name, skill.description) == ("d1", "Weather\nForecasts")
