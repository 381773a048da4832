import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from skillsift.execution import Call, CallError, parse_calls

OURS = '{"skill": "add", "params": {"a": 1}}'
THEIRS = '{"name": "add", "arguments": {"a": 1}}'
OPENAI = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
ANTHROPIC = {"type": "tool_use", "id": "c1", "name": "add", "input": {"a": 1}}

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("call", [OURS, THEIRS, '{"name": "add", "arguments": "{\\"a\\": 1}"}'])
@pytest.mark.parametrize(
    "frame",
    [
        "%s",
        "\ufeff%s\r\n",
        "```json\n%s\n```",
        "I will fill in {placeholders} and { braces. %s Then we see.",
        "好的：%s。",
        "<tool_call>%s</tool_call>",
        '<think>Perhaps {"skill": "erase"}? No.</think>%s',
        '\ufeff<think>Perhaps {"skill": "erase"}? No.</think>%s',
        'Perhaps {"skill": "erase"}? No.\n</think>\n\n%s',
        'Given {"name": "Ada", "age": 36}, {"name": "Cy", "id": 3} and {"name": "Bo"}: [%s]',
    ],
)
def test_a_call_is_found_in_text(frame, call):
    assert parse_calls(frame % call) == [Call("add", {"a": 1})]


@pytest.mark.parametrize(
    "reply",
    [
        OPENAI,
        [OPENAI],
        {"role": "assistant", "content": None, "function_call": None, "tool_calls": [OPENAI]},
        {"choices": [{"message": {"content": OURS, "tool_calls": [OPENAI]}}] * 2},
        {
            "output": [
                {"type": "function_call", "id": "x", "call_id": "c1", "name": "add", "arguments": '{"a":1}'}
            ]
        },
        ANTHROPIC,
        {"role": "assistant", "content": [{"type": "text", "text": f"As in {OURS}"}, ANTHROPIC]},
    ],
)
def test_providers_tool_calls_are_read_as_data_or_as_text(reply):
    assert parse_calls(reply) == parse_calls(json.dumps(reply)) == [Call("add", {"a": 1}, "c1")]


def test_an_sdk_object_is_read():
    class Message(BaseModel):
        tool_calls: list[dict]

    assert parse_calls(Message(tool_calls=[OPENAI])) == [Call("add", {"a": 1}, "c1")]


def test_calls_keep_their_order_and_one_inside_arguments_is_data():
    calls = parse_calls(f'{{"skill": "save", "params": {{"example": {OURS}}}}} and then {THEIRS}')
    assert [call.skill for call in calls] == ["save", "add"]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        None,
        "The answer is {42}.",
        '{"name": "add", "description": "Adds", "parameters": {"type": "object"}}',
        'It said {"status": "ok", "skill": "add", "result": 2}',
    ],
)
def test_an_answer_holds_no_call(reply):
    assert parse_calls(reply) == []


@pytest.mark.parametrize(
    "reply",
    [
        f'{{"skill": "save", "params": {{"example": {OURS}, "pa',
        "{'skill': 'add', 'params': {'a': 1}}",
        '{"name": "add", "arguments": {"a": 1,}}',
        '{"skill": "add", "a": 1}',
        '{"skill": "add", "params": [1]}',
        '{"skill": "add", "params": {"a": 1}, "arguments": {"a": 2}}',
        {"function": {"name": "add", "arguments": '{"a": '}},
    ],
)
def test_a_garbled_call_is_refused_with_the_right_form(reply):
    with pytest.raises(CallError, match=r"Send one JSON object|Write them as") as caught:
        parse_calls(reply)
    assert caught.value.error_type == "malformed_call"


@pytest.mark.parametrize("piece, times", [("x", 1_000_001), ('{"a":', 100_000), ("{a: ", 100_000)])
def test_a_reply_past_the_limits_is_refused(piece, times):
    with pytest.raises(CallError):
        parse_calls(piece * times)


@given(st.dictionaries(st.text(), values, max_size=3), st.text("ab }\n`\"'。"), st.text("ab }\n`\"'。"))
def test_any_arguments_survive_any_prose(arguments, before, after):
    call = json.dumps({"skill": "s", "params": arguments})
    assert parse_calls(before + call + after) == [Call("s", arguments)]


@given(
    st.lists(st.sampled_from([*'{}[]:,"1 ', '"skill"', '"name"', '"params"', '"function"', OURS])).map(
        "".join
    )
)
def test_any_text_gives_calls_or_a_call_error(text):
    try:
        assert all(isinstance(call.arguments, dict) for call in parse_calls(text))
    except CallError as error:
        assert error.error_type == "malformed_call"
