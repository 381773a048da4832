import pytest
from jsonschema import Draft202012Validator

from skillsift.catalog.schemas import as_schema, table_schema

TABLE = r"""
| Name | Type | Required | Description |
|:--|:--|:-:|---|
| **path** | `str` | ✓ | a \| b |
| pages | int[] | No | |
| mode | Colour | optional |
"""


def test_a_standard_schema_is_left_as_it_is():
    properties = {"type": {"type": ["string", "null"], "default": {"type": "dict"}}, "any": True}
    schema = {"type": "object", "properties": properties, "required": ["type"], "additionalProperties": False}
    assert as_schema(schema) == schema


def test_loose_types_and_flags_become_standard():
    properties = {
        "a": {"type": "tuple", "items": {"type": "float", "minimum": "0.50"}, "required": True},
        "b": {"type": "any", "required": True},
        "c": "string",
        "d": "The file to read",
    }
    schema = as_schema({"type": "dict", "properties": properties, "required": ["b"]})
    Draft202012Validator.check_schema(schema)
    assert schema["required"] == ["b", "a"]
    assert schema["properties"] == {
        "a": {"type": "array", "items": {"type": "number", "minimum": 0.5}},
        "b": {},
        "c": {"type": "string"},
        "d": {"description": "The file to read"},
    }


@pytest.mark.parametrize("name", ["path", "type", "required"])
def test_parameters_may_be_listed_or_mapped(name):
    schema = {"type": "object", "properties": {name: {"type": "string"}}}
    assert as_schema([{"name": name, "type": "str"}]) == as_schema({name: {"type": "str"}}) == schema


def test_a_table_gives_types_descriptions_and_what_is_required():
    properties = {"path": {"type": "string", "description": "a | b"}, "pages": {"type": "array"}, "mode": {}}
    assert table_schema(TABLE) == {"type": "object", "properties": properties, "required": ["path"]}


@pytest.mark.parametrize("body", [f"```{TABLE}```", f"## Output{TABLE}", TABLE + TABLE])
def test_tables_in_code_of_results_or_of_reference_give_none(body):
    assert table_schema(body) is None


def test_of_several_tables_the_one_headed_parameters_counts():
    assert table_schema(f"## Parameters{TABLE}\n## Errors{TABLE.replace('path', 'code')}") == table_schema(
        TABLE
    )
