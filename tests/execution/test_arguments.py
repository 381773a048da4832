import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift import Skill
from skillsift.execution import CallError
from skillsift.execution.arguments import checked_arguments


def check(arguments, required=(), defs=None, **properties):
    schema = {"type": "object", "properties": properties, "required": list(required), "$defs": defs or {}}
    return checked_arguments(Skill(name="s", description="", input_schema=schema), arguments)


@pytest.mark.parametrize(
    "kind, given, wanted",
    [
        ("integer", "3", 3),
        ("integer", 3.0, 3),
        ("integer", "3.0", 3),
        ("number", "0.1", 0.1),
        ("boolean", "False", False),
        ("string", 3, "3"),
        ("array", "[1, 2]", [1, 2]),
        (["string", "integer"], "3", "3"),
    ],
)
def test_a_value_is_converted_where_nothing_is_lost(kind, given, wanted):
    value = check({"x": given}, x={"type": kind})["x"]
    assert (value, type(value)) == (wanted, type(wanted))


@pytest.mark.parametrize(
    "kind, given",
    [
        *[("integer", given) for given in ("3.5", 3.5, "007", True, "1,000", "")],
        *[("number", given) for given in ("NaN", "1e999", "0.12345678901234567890123", float("nan"))],
        *[("boolean", given) for given in ("yes", 1)],
        *[("string", given) for given in (1.10, True, ["a"], "\udc80")],
    ],
)
def test_any_other_mismatch_is_refused(kind, given):
    with pytest.raises(CallError) as caught:
        check({"x": given}, x={"type": kind})
    assert caught.value.error_type == "invalid_arguments"


@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_written_as_text_is_the_same_number(number):
    assert check({"x": repr(number)}, x={"type": "number"}) == {"x": number}


def test_defaults_and_conversions_reach_through_lists_references_and_alternatives():
    row = {"type": "object", "properties": {"n": {"type": "integer"}, "unit": {"default": "m"}}}
    rows = {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/row"}}, {"type": "null"}]}
    assert check({"rows": [{"n": "2"}]}, defs={"row": row}, rows=rows) == {"rows": [{"n": 2, "unit": "m"}]}
    with pytest.raises(CallError, match=r"rows\[0\].units: unknown field \(Did you mean 'unit'"):
        check({"rows": [{"units": "km"}]}, defs={"row": row}, rows=rows)


def test_null_for_an_optional_field_leaves_it_out():
    fields = {"a": {"type": "integer", "default": 5}, "b": {"type": "string", "default": None}}
    assert check({"a": None, "b": None}, **fields) == {"a": 5}


def test_an_error_lists_every_fault_and_the_right_call():
    with pytest.raises(CallError) as caught:
        check({"pth": "a", "mode": "up"}, ["path"], path={"type": "string"}, mode={"enum": ["fit", "fill"]})
    for part in (
        "Did you mean 'path'",
        "'path' is a required",
        "mode: 'up'",
        's(path: string, mode?: "fit" | "fill")',
    ):
        assert part in str(caught.value)


def test_a_skill_without_a_schema_takes_no_arguments_and_a_free_object_takes_any():
    with pytest.raises(CallError, match="x: unknown field"):
        checked_arguments(Skill(name="s", description=""), {"x": 1})
    assert check({"x": {"any": 1}}, x={"type": "object"}) == {"x": {"any": 1}}


@pytest.mark.parametrize(
    "field", [{"$ref": "#/$defs/none"}, {"$ref": "other.json"}, {"type": "txt"}, {"pattern": "("}]
)
def test_a_broken_schema_is_blamed_on_the_skill(field):
    with pytest.raises(CallError, match="the schema of 's' is not valid"):
        check({"x": "a"}, x=field)


def test_arguments_past_the_limits_are_refused():
    deep = []
    for _ in range(60):
        deep = [deep]
    for value in (deep, "x" * 10_000_001):
        with pytest.raises(CallError, match="Pass large data in a file"):
            check({"x": value}, x={})
