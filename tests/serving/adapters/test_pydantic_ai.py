from anthropic import AsyncAnthropic
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from skillsift import Access
from skillsift.serving.adapters.pydantic_ai import SkillSearch

WEATHER = "what is the weather forecast for Oslo tomorrow?"


def scripted(*calls):
    """A model that makes these calls, and the names of the tools that it could see at each step."""
    waiting, offered = list(calls), []

    def reply(_, info):
        offered.append({tool.name for tool in info.function_tools})
        return ModelResponse([ToolCallPart(*waiting.pop(0)) if waiting else TextPart("Done.")])

    return FunctionModel(reply), offered


def test_the_model_gets_the_routed_tool_and_can_find_and_run_others(router, functions):
    model, offered = scripted(
        ("search_tools", {"queries": ["send an email", "play a song"]}), ("send_email", {})
    )

    result = Agent(model, tools=functions, capabilities=[SkillSearch(router, k=1)]).run_sync(WEATHER)

    assert offered[0] == {"get_weather", "ring_bell", "search_tools"}
    assert offered[1] == offered[0] | {"send_email", "play_music"}
    assert b"send_email ran" in result.all_messages_json()


def test_a_later_turn_keeps_the_tool_that_was_used(functions):
    model, offered = scripted(("get_weather", {}))
    agent = Agent(model, tools=functions, capabilities=[SkillSearch(k=1)])
    agent.run_sync("send an email to my landlord", message_history=agent.run_sync(WEATHER).all_messages())
    assert offered[-1] == {"get_weather", "send_email", "search_tools"}


def test_structured_output_works_and_barred_tools_cannot_be_found(router, functions):
    model, offered = scripted(
        ("search_tools", {"queries": ["send an email"]}), ("final_result", {"response": 3})
    )
    search = SkillSearch(router, access=Access(allow=["run_sql"]))
    assert (
        Agent(model, tools=functions, output_type=int, capabilities=[search]).run_sync("thanks!").output == 3
    )
    assert offered[-1] == {"run_sql", "ring_bell", "search_tools"}


def test_on_anthropic_the_search_goes_over_the_wire_as_references(api, router, functions):
    frame = {"id": "m", "model": "m", "role": "assistant", "usage": {"input_tokens": 1, "output_tokens": 1}}
    search = {"type": "tool_use", "id": "t1", "name": "search_tools", "input": {"queries": ["send an email"]}}
    api.replies += [frame | {"content": [block]} for block in (search, {"type": "text", "text": "Done."})]
    provider = AnthropicProvider(
        anthropic_client=AsyncAnthropic(base_url=api.url, api_key="none", max_retries=0)
    )
    model = AnthropicModel("claude-sonnet-4-6", provider=provider, settings={"max_tokens": 9})

    Agent(model, tools=functions, capabilities=[SkillSearch(router, k=1)]).run_sync(WEATHER)

    loaded = {tool["name"] for tool in api.received[0]["tools"] if not tool.get("defer_loading")}
    assert loaded == {"get_weather", "ring_bell", "search_tools"}
    references = api.received[1]["messages"][-1]["content"][0]["content"]
    assert references == [{"type": "tool_reference", "tool_name": "send_email"}]
