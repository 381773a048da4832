import pytest

from skillsift import Access, Case, evaluate
from skillsift.errors import InputError
from skillsift.evaluation import rivals


def test_each_rival_gets_the_plain_cases_right(router, cases):
    reports = rivals.evaluate_rivals(router, cases[:2])
    assert {name: report.metrics["hit1"] for name, report in reports.items()} == {
        "keywords alone": 100,
        "vectors alone": 100,
        "plain recipe": 100,
    }


def test_keywords_alone_keeps_edits_and_leaves_the_router_its_model(router):
    twin = rivals.keywords_alone(router.edited("brew-tea", add_tags=["quaffle"]))
    assert twin.rank("quaffle").names[0] == "brew-tea"
    assert "keywords only" in repr(twin)
    assert "keywords only" not in repr(router)


def test_in_the_plain_recipe_a_tag_outweighs_meaning(router):
    request = "bake a sourdough bread loaf in the oven, Zorblax"
    assert rivals.vectors_alone(router)(request)[0] == "bake-bread"
    assert rivals.plain_recipe(router)(request)[0] == "mend-bicycle"
    assert rivals.plain_recipe(router, threshold=0.7)(request) == ["mend-bicycle"]


def test_rivals_pick_only_what_the_caller_may_get(router):
    assert rivals.vectors_alone(router, access=Access(allow="brew-*"))("bake bread") == ["brew-tea"]


def test_a_model_picks_only_from_the_top_k(router):
    prompts = []

    def ask(prompt):
        prompts.append(prompt)
        return '<think>["x"]</think>Sure [1 pick]:\n```json\n["tune-guitar", "Bake-Bread", "invented"]\n```'

    case = Case(request="bake sourdough bread", history=["I am hungry"], expect=["bake-bread"])
    report = evaluate(rivals.llm_picker(router, ask, k=1), [case])
    assert report.decisions[0].selected == ("bake-bread",)
    assert all(text in prompts[0] for text in ("bread loaves in an oven", case.request, "I am hungry"))


def test_a_model_must_be_set_up(router):
    with pytest.raises(InputError, match="SKILLSIFT_LLM_ENDPOINT"):
        rivals.llm_picker(router)
