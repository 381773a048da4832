import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool

from skillsift.serving.adapters.langchain import SkillMiddleware

WEATHER = {"messages": [("user", "what is the weather forecast for Oslo tomorrow?")]}


class Model(GenericFakeChatModel):
    offered: list

    def bind_tools(self, tools, **_):
        self.offered.append(
            {each["name"]: each for each in (convert_to_openai_tool(t)["function"] for t in tools)}
        )
        return self


def scripted(*calls):
    replies = [AIMessage("", tool_calls=[{"name": name, "args": args, "id": name}]) for name, args in calls]
    return Model(messages=iter([*replies, AIMessage("Done.")]), offered=[])


@pytest.mark.parametrize("asynchronous", [False, True])
def test_the_model_gets_the_routed_tool_and_can_find_and_run_another(router, functions, asynchronous):
    model = scripted(("find_skills", {"query": "send an email"}), ("send_email", {}))
    agent = create_agent(model, functions, middleware=[SkillMiddleware(router, k=1)])

    state = asyncio.run(agent.ainvoke(WEATHER)) if asynchronous else agent.invoke(WEATHER)

    assert model.offered[0].keys() == {"get_weather", "ring_bell", "find_skills"}
    assert model.offered[1].keys() == model.offered[0].keys() | {"send_email"}
    assert list(model.offered[0]["find_skills"]["parameters"]["properties"]) == ["query"]
    found, ran = (message.content for message in state["messages"] if message.type == "tool")
    assert "send_email" in found
    assert ran == "send_email ran"


def test_without_a_router_the_agents_own_tools_are_routed(functions):
    model = scripted()
    create_agent(model, functions, middleware=[SkillMiddleware(k=1, find_skills=False)]).invoke(WEATHER)
    assert model.offered[0].keys() == {"get_weather"}


@pytest.mark.parametrize("choice", ["run_sql", {"type": "function", "function": {"name": "run_sql"}}])
def test_a_forced_tool_is_kept(router, functions, choice):
    force = wrap_model_call(lambda request, handler: handler(request.override(tool_choice=choice)))
    model = scripted()
    create_agent(model, functions, middleware=[force, SkillMiddleware(router)]).invoke(WEATHER)
    assert "run_sql" in model.offered[0]
