import json

import pytest
from openai import OpenAI

from skillsift.serving.adapters.openai import ToolFilter

WEATHER = "what is the weather forecast for Oslo tomorrow?"
SEARCH = {"name": "find_skills", "arguments": json.dumps({"query": "send an email"})}


@pytest.fixture
def client(api):
    with OpenAI(base_url=api.url, api_key="none", max_retries=0) as client:
        yield client


@pytest.fixture
def flat(descriptions):
    return [{"name": name, "description": text, "parameters": {}} for name, text in descriptions.items()]


def completion(**message):
    return {"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant"} | message}]}


def test_a_chat_gets_the_routed_tool_and_then_the_one_that_it_searched_for(api, client, router, flat):
    tools = [{"type": "function", "function": each} for each in [*flat, {"name": "ring_bell"}]]
    sift = ToolFilter(tools, router, k=1, find_skills=True)
    call = {"id": "c1", "type": "function", "function": SEARCH}
    api.replies += [completion(tool_calls=[call]), completion(content="Done.")]
    messages = [{"role": "user", "content": [{"type": "text", "text": WEATHER}, {"type": "image_url"}]}]

    for _ in range(2):
        reply = client.chat.completions.create(model="m", messages=messages, tools=sift.tools(messages))
        message = reply.choices[0].message
        messages += [message, *map(sift.answer, message.tool_calls or ())]

    first, second = ([tool["function"]["name"] for tool in body["tools"]] for body in api.received)
    assert first == ["get_weather", "ring_bell", "find_skills"]
    assert second == ["get_weather", "send_email", "ring_bell", "find_skills"]
    answer = api.received[1]["messages"][-1]
    assert (answer["role"], answer["tool_call_id"]) == ("tool", "c1")
    assert "send_email" in answer["content"]


def test_responses_keep_their_flat_shape_and_the_providers_own_tools(api, client, flat):
    sift = ToolFilter(
        [*({"type": "function"} | each for each in flat), {"type": "web_search"}], k=1, find_skills=True
    )
    api.replies += [{"output": [{"type": "function_call", "call_id": "c1"} | SEARCH]}, {"output": []}]
    items = [{"role": "user", "content": [{"type": "input_text", "text": WEATHER}]}]

    for _ in range(2):
        output = client.responses.create(model="m", input=items, tools=sift.tools(items)).output
        items += [*output, *map(sift.answer, output)]

    names = [tool.get("name", tool["type"]) for tool in api.received[1]["tools"]]
    assert names == ["get_weather", "send_email", "web_search", "find_skills"]
    assert api.received[1]["input"][-1].items() >= {"type": "function_call_output", "call_id": "c1"}.items()


def test_by_default_only_the_applications_own_definitions_are_given(router, flat):
    sift = ToolFilter(flat, router, k=1)
    assert sift.tools(WEATHER) == [flat[0]]
    assert sift.tools([{"role": "system", "content": WEATHER}, {"role": "user", "content": "thanks!"}]) == []
    assert sift.answer({"id": "c1", "function": {"name": "run_sql", "arguments": "{}"}}) is None
