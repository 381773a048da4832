import importlib
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift import Access, Router, Skill, SkillsiftError
from skillsift.serving.adapters.conversation import Call, Conversation
from skillsift.serving.adapters.picker import Picker, Tool

WEATHER = "what is the weather forecast for Oslo tomorrow?"
EMAIL = "send an email to my landlord"


@pytest.fixture(scope="module")
def tools(descriptions):
    return [Tool.of({"name": name, "description": text}) for name, text in descriptions.items()]


def shown(picker, tools, *events):
    choice = picker.choose(tools, Conversation.of(events))
    return {tool.name for tool in tools if choice.shows(tool)}


def test_it_shows_what_the_router_selects(router, tools):
    assert shown(Picker(router, 5, None), tools, WEATHER) == set(router.route(WEATHER).names) != set()


def test_without_a_router_the_tools_are_indexed_and_edits_to_them_are_seen(tools):
    picker = Picker(None, 1, None)
    assert shown(picker, tools, WEATHER) == {"get_weather"}
    edited = [*tools[1:], Tool.of({"name": "lookup", "description": tools[0].description})]
    assert shown(picker, edited, WEATHER) == {"lookup"}
    assert shown(Picker(None, 1, None), [], WEATHER) == set()


def test_small_talk_gets_only_unknown_and_always_tools(tools):
    skills = [Skill(name="run_sql", description="Run SQL.", tier="always")]
    skills += [Skill(name=tool.name, description=tool.description) for tool in tools[:6]]
    picker = Picker(Router.load(skills), 5, None)
    assert shown(picker, tools, "thanks!") == shown(picker, tools) == {"run_sql", "play_music"}


def test_a_skill_without_a_tool_takes_no_place(router, tools):
    assert len(Picker(router, 1, None).find(tools[1:], WEATHER)) == 1


def test_a_request_keeps_its_tools_while_the_model_asks_back(router, tools):
    assert "send_email" in shown(Picker(router, 1, None), tools, EMAIL, "Tuesday", Call("run_sql", {}))


def test_once_acted_on_a_request_keeps_only_the_tools_that_it_used(router, tools):
    events = EMAIL, Call("run_sql", {}), WEATHER
    assert shown(Picker(router, 1, None), tools, *events) == {"run_sql", "get_weather"}


def test_nothing_overrides_an_allow_list(router, tools):
    picker = Picker(router, 5, Access(allow=["get_weather"]))
    events = Call("send_email", {}), Call("find_skills", {"query": EMAIL}), "/send_email"
    assert shown(picker, tools, *events) == {"get_weather"}
    assert picker.find(tools, EMAIL) == ["get_weather"]


def test_tools_made_by_a_selection_are_known_by_their_mapped_names():
    router = Router.load([Skill(name="weather/now", description="Get the weather forecast.")])
    (tool,) = map(Tool.of, router.rank(WEATHER).tools("openai"))
    assert tool.name != "weather/now"
    assert shown(Picker(router, 5, None), [tool], "thanks!") == set()
    assert shown(Picker(router, 5, None), [tool], WEATHER) == {tool.name}


def test_a_path_in_place_of_a_router_is_refused():
    with pytest.raises(SkillsiftError, match=r"Router\.load"):
        Picker("skills/", 5, None)


@given(st.text() | st.none() | st.dictionaries(st.just("query"), st.text() | st.integers() | st.none()))
def test_any_arguments_of_a_search_are_survived(router, tools, arguments):
    assert len(shown(Picker(router, 2, None), tools, Call("find_skills", arguments))) <= 2


@pytest.mark.parametrize(
    ("adapter", "needed", "extra"),
    [
        ("langchain", "langchain.agents.middleware", "langchain"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
    ],
)
def test_a_missing_framework_names_its_extra(monkeypatch, adapter, needed, extra):
    monkeypatch.setitem(sys.modules, needed, None)
    monkeypatch.delitem(sys.modules, f"skillsift.serving.adapters.{adapter}", raising=False)
    with pytest.raises(ImportError, match=rf"skillsift\[{extra}\]"):
        importlib.import_module(f"skillsift.serving.adapters.{adapter}")
