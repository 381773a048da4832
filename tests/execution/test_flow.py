import json

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillsift.errors import InputError
from skillsift.execution import CallError, Flow, Step
from skillsift.execution.references import condition, resolved

SCOPE = {"inputs": {"n": 2}, "read-table": {"rows": [["a", 1]], "标题": "$inputs.n"}, "previous": {}}


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "report.flow.yaml").write_text(text, encoding)
        return Flow.load(tmp_path / "report.flow.yaml")

    return read


def test_yaml_and_python_give_the_same_flow(load):
    steps = {"读": Step(skill="read", args={"Day": "2024-02-29"}, after=["x"])}
    typed = "Inputs: [pdf]\r\nsteps:\r\n  读: {Skill: read, args: {Day: 2024-02-29}, after: x, when: }\r\n"
    assert load(typed, "utf-16") == Flow(name="report", inputs={"pdf": None}, steps=steps)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "is not a workflow"),
        ("```yaml\nsteps: {a: {skill: s}}\n```", "Remove the code fence"),
        ("steps: {}", "at least 1 item"),
        ("steps: [{skill: a}]", "under its name"),
        ("steps: {a: {skill: s, retry: 2}}", "steps.a: 'retry' is not a field. Did you mean 'retries'"),
        ("steps: {inputs: {skill: s}}", "not 'inputs'"),
        ("steps: {a: {skill: s, when: 'count > 1'}}", "'count' in .* needs a \\$"),
        ("steps: {a: {skill: s, when: '$a >'}}", "is not a condition"),
        ("steps: {a: {skill: s, when: '\"$a.b\" == 1'}}", "remove its quotes"),
        ("steps: {a: {skill: s, loops: {to: a, when: true}}}", "at_most: Field required"),
        ("steps: {" + ", ".join(f"s{n}: {{skill: s}}" for n in range(201)) + "}", "at most 200"),
        ("steps: {a: {skill: s, when: 'range(9) | list'}}", "'range' in .* needs a \\$"),
        ("#" * (1 << 20) + "\nsteps: {a: {skill: s}}", "larger than 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_is_refused_by_name_and_cause(load, text, cause):
    with pytest.raises(InputError, match=f"report.flow.yaml: .*{cause}"):
        load(text)


def test_inputs_have_defaults_and_none_is_missing_or_unknown():
    flow = Flow(inputs={"pdf": None, "title": "Report"}, steps={"a": Step(skill="s")})
    assert flow.filled({"pdf": "a"}) == {"pdf": "a", "title": "Report"}
    for inputs, cause in (({}, "needs the input pdf"), ({"pfd": "a"}, "Did you mean 'pdf'")):
        with pytest.raises(InputError, match=cause):
            flow.filled(inputs)


@pytest.mark.parametrize(
    "written, value",
    [
        ({"renamed": ["$read-table.rows[0]"]}, {"renamed": [["a", 1]]}),
        ("$read-table.rows.0[-1]", 1),
        ("$read-table.标题", "$inputs.n"),
        ("${inputs.n}个, or $inputs.n. It costs $5 in $$HOME", "2个, or 2. It costs $5 in $HOME"),
        ("${read-table.absent?}", None),
        ("$previous.draft.text", None),
    ],
)
def test_references_are_resolved_once(written, value):
    assert resolved(written, SCOPE) == value


def test_a_field_that_is_absent_is_an_error():
    with pytest.raises(CallError, match=r"no 'row'\. Did you mean 'rows'"):
        resolved("$read-table.row", SCOPE)


@given(st.text("ab${}.[]? 1"))
def test_any_text_can_be_escaped_and_none_breaks_the_resolver(text):
    assert resolved(text.replace("$", "$$"), SCOPE) == text
    assert isinstance(resolved(text, SCOPE), str | None)


@pytest.mark.parametrize(
    "text, holds",
    [
        ("$inputs.n > 1 and 'a' in $read-table.rows[0]", True),
        ("$read-table.rows | length == 2", False),
        ("$skipped == null or $read-table.absent", True),
        ("$read-table.标题 == '$$inputs.n'", True),
    ],
)
def test_conditions(text, holds):
    assert condition(text).holds(SCOPE) is holds


def test_an_input_typed_as_text_takes_the_type_of_its_default():
    flow = Flow(inputs={"apply": True, "miles": 30, "code": "x"}, steps={"a": Step(skill="s")})
    typed = {"apply": "false", "miles": "26.2", "code": "007"}
    assert flow.filled(typed) == {"apply": False, "miles": 26.2, "code": "007"}
    for inputs in ({"apply": "flase"}, {"miles": "far"}, {"miles": "nan"}):
        with pytest.raises(InputError, match="like its default"):
            flow.filled(inputs)


@pytest.mark.parametrize("word", ["false", "No", "off", "0"])
def test_a_word_for_no_is_false_in_a_condition_and_is_still_that_word(word):
    scope = {"inputs": {"send": word}}
    assert not condition("$inputs.send").holds(scope)
    assert condition(f"not $inputs.send and $inputs.send == '{word}'").holds(scope)


@given(st.lists(st.sampled_from(["$inputs.n", "$read-table.rows", "| dictsort", "| first", *"1-/<()[].' "])))
def test_any_condition_is_refused_decided_or_a_bad_reference(pieces):
    try:
        checked = condition(" ".join(pieces))
    except ValueError as error:
        assert "not a condition" in str(error) or "quotes" in str(error)
        return
    try:
        assert checked.holds(SCOPE) in (True, False)
    except CallError as error:
        assert error.error_type == "bad_reference"


_keys = st.sampled_from([*Flow.model_fields, *Step.model_fields, "to", "at_most", "a"])
_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a$.{ 名", max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_keys, inner, max_size=3),
    max_leaves=5,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(_keys, _values, max_size=1), st.dictionaries(_keys, _values, max_size=2))
def test_any_file_is_refused_by_name_or_gives_a_flow_that_a_job_can_store(load, top, step):
    try:
        flow = load(yaml.safe_dump({"steps": {"a": {"skill": "s"} | step}} | top))
    except InputError as error:
        assert "report.flow.yaml" in str(error)
    else:
        assert Flow.model_validate(json.loads(flow.model_dump_json())) == flow
