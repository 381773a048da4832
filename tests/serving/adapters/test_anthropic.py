from copy import deepcopy

import pytest
from anthropic import Anthropic
from anthropic.types import ToolReferenceBlockParam
from pydantic import TypeAdapter

from skillsift import Access
from skillsift.serving.adapters.anthropic import ToolSearch

WEATHER = "what is the weather forecast for Oslo tomorrow?"
WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}


@pytest.fixture
def tools(descriptions):
    schema = {"type": "object", "properties": {}}
    return [
        {"name": name, "description": text, "input_schema": schema} for name, text in descriptions.items()
    ]


def use(name, **arguments):
    return {"type": "tool_use", "id": "t1", "name": name, "input": arguments}


def loaded(tools):
    return [tool["name"] for tool in tools if not tool.get("defer_loading")]


def test_a_search_is_answered_with_references_to_deferred_tools(api, tools):
    search = ToolSearch([*tools, WEB_SEARCH], k=1)
    blocks = [{"type": "text", "text": "Searching."}, use("find_skills", query="send an email")]
    api.replies += [{"role": "assistant", "content": blocks}, {"role": "assistant", "content": []}]
    messages = [{"role": "user", "content": WEATHER}]

    with Anthropic(base_url=api.url, api_key="none", max_retries=0) as client:
        for _ in range(2):
            reply = client.messages.create(
                model="m", max_tokens=9, messages=messages, tools=search.tools(messages)
            )
            results = list(filter(None, map(search.answer, reply.content)))
            messages += [
                {"role": "assistant", "content": reply.content},
                {"role": "user", "content": results},
            ]

    first, second = api.received
    assert first["tools"] == second["tools"]
    assert len(first["tools"]) == len(tools) + 2
    assert loaded(first["tools"]) == ["get_weather", "web_search", "find_skills"]
    (result,) = second["messages"][-1]["content"]
    assert result["tool_use_id"] == "t1"
    assert TypeAdapter(list[ToolReferenceBlockParam]).validate_python(result["content"]) == [
        {"type": "tool_reference", "tool_name": "send_email"}
    ]


def test_used_and_unknown_tools_stay_loaded(router, tools):
    search = ToolSearch([*tools, {"name": "ring_bell", "input_schema": {}, "defer_loading": True}], router)
    messages = [
        {"role": "assistant", "content": [use("run_sql")]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": WEATHER}]},
    ]
    assert loaded(search.tools(messages)) == ["run_sql", "ring_bell", "find_skills"]
    assert loaded(search.tools()) == ["ring_bell", "find_skills"]


def test_a_cache_breakpoint_moves_off_a_deferred_tool_and_the_given_list_is_unchanged(router, tools):
    tools[-1]["cache_control"] = {"type": "ephemeral"}
    before = deepcopy(tools)
    sent = ToolSearch(tools, router).tools()
    assert [tool["name"] for tool in sent if "cache_control" in tool] == ["find_skills"]
    assert tools == before


def test_a_tool_outside_the_allow_list_is_neither_sent_nor_referred_to(router, tools):
    search = ToolSearch(tools, router, access=Access(allow=[]))
    assert [tool["name"] for tool in search.tools()] == ["find_skills"]
    assert search.answer(use("find_skills", query=WEATHER))["content"] == "No tool was found."


def test_a_tool_with_the_search_tools_name_is_refused(router):
    with pytest.raises(ValueError, match="Rename it"):
        ToolSearch([{"name": "find_skills", "input_schema": {}}], router)
