import json

import pytest

from skillsift import Access, Case, Router, Skill, evaluate
from skillsift.errors import InputError


def test_a_router_is_judged_on_what_route_and_rank_give(router, cases):
    report = evaluate(router, cases)
    for case, decision in zip(cases, report.decisions, strict=True):
        assert list(decision.selected) == router.route(case.request).names
        assert list(decision.ranked) == router.rank(case.request).names
    assert [each.case for each in report.failures] == cases[-1:]
    assert report.confusions == [("brew-tea", "tune-guitar", 1)]


def test_groups_and_skills_without_cases(router, cases):
    report = evaluate(router, cases)
    assert {kind: len(group.headline) for kind, group in report.by_kind.items()} == {
        "positive": 2,
        "negative": 1,
        "boundary": 2,
    }
    assert report.by_skill["brew-tea"].metrics["hit1"] == 50
    assert len(report.by_category["kitchen"].headline) == 4
    assert report.uncovered == ["mend-bicycle", "tune-guitar"]


def test_a_failure_has_evidence_for_both_skills(router, cases):
    report = evaluate(router, cases)
    first, expected = report.evidence(report.failures[0])
    assert (first.name, expected.name) == ("tune-guitar", "brew-tea")
    assert "guitar" in first.evidence.terms


def test_every_unknown_name_is_reported_with_the_nearest_one(router):
    cases = [Case(request="x", expect=["bake-bred"], id="c7"), Case(request="y", reject=["brew-te"])]
    with pytest.raises(InputError, match=r"(?s)c7.*'bake-bred'.*'bake-bread'.*'brew-te'.*'brew-tea'"):
        evaluate(router, cases)


def test_an_unknown_name_in_a_file_is_reported_once_with_its_line(router, tmp_path):
    (tmp_path / "mine.csv").write_text("request,expect\na,brew-tea\nb,bake-bred\nc,bake-bred")
    with pytest.raises(InputError, match=r"mine\.csv: line 3 .*'bake-bred'.*'bake-bread'") as refusal:
        evaluate(router, tmp_path)
    assert len(refusal.value.problems) == 1


def test_any_name_of_a_skill_means_the_same(router):
    names = ["BAKE-bread", router.skill("bake-bread").id]
    report = evaluate(router, [Case(request="bake sourdough bread", expect=names)])
    assert report.decisions[0].case.expect == ("bake-bread",)
    assert report.metrics["kept"] == 100


def test_a_namesake_is_not_a_hit(write_skill, tmp_path):
    write_skill("kitchen/fix", "Bake sourdough bread loaves.")
    write_skill("garage/fix", "Repair a bicycle chain.")
    router = Router.load(tmp_path / "skills", keywords_only=True)
    garage, kitchen = (skill.id for skill in router.skills)
    report = evaluate(router, [Case(request="bake sourdough bread", expect=[garage])])
    assert report.confusions == [(garage, kitchen, 1)]
    with pytest.raises(InputError, match="2 skills are named 'fix'"):
        evaluate(router, [Case(request="bake", expect=["fix"])])


def test_learned_cases_stay_out_of_the_headline(router, cases):
    example = Case(request="My bicycle chain fell off!", expect=["mend-bicycle"])
    report = evaluate(router.learned(cases[:1]), [*cases, example])
    assert [each.case for each in report.learned] == [cases[0], example]
    assert report.counts["hit1"] == 2
    assert report.breaches() == []


def test_history_reaches_the_router(router):
    case = Case(request="now do the same again", history=["steep green tea in a teapot"], expect=["brew-tea"])
    assert evaluate(router, [case]).metrics["hit1"] == 100


def test_always_skills_count_in_no_measure_and_manual_ones_can_be_enabled():
    skills = [
        Skill(name="manners", description="Be polite.", tier="always"),
        Skill(name="launch-rocket", description="Launch the rocket to orbit.", tier="manual"),
    ]
    router = Router.load(skills, keywords_only=True)
    cases = [
        Case(request="be polite", expect=["manners"]),
        Case(request="launch the rocket", expect=["manners", "launch-rocket"]),
    ]
    locked = evaluate(router, cases)
    assert (locked.skipped, locked.metrics["hit1"], locked.uncovered) == (1, 0, [])
    assert "manual" in str(locked)
    assert evaluate(router, cases, access=Access(enable="*")).metrics["recall5"] == 100


def test_cases_stay_out_of_the_decision_log(catalogue, cases, tmp_path):
    router = Router.load(catalogue, keywords_only=True, log=tmp_path / "log.jsonl")
    evaluate(router, cases).as_dict()
    assert not (tmp_path / "log.jsonl").exists()
    router.route("brew tea")
    assert (tmp_path / "log.jsonl").exists()


def test_without_cases_the_skills_own_serve_and_a_refresh_leaves_the_report_alone(write_skill, tmp_path):
    path = write_skill("bake-bread", "Bake sourdough bread loaves.")
    triggers = [
        {"query": "bake sourdough bread", "should_trigger": True},
        {"query": "hi", "should_trigger": False},
    ]
    (path.parent / "cases.json").write_text(json.dumps(triggers))
    router = Router.load(tmp_path / "skills", keywords_only=True)
    report = evaluate(router)
    path.unlink()
    write_skill("brew-tea", "Steep tea.")
    router.refresh()
    assert (report.counts["hit1"], report.counts["clear"], report.counts["quiet"]) == (1, 1, 0)
    assert [match.name for match in report.evidence(report.decisions[0])] == ["bake-bread"]


def test_latency_is_of_requests_that_are_embedded_again(router, cases, monkeypatch):
    from skillsift.encoding import encoder

    report, embedded, unit = evaluate(router, cases[:2]), [], encoder.unit
    monkeypatch.setattr(encoder, "unit", lambda vectors: embedded.append(len(vectors)) or unit(vectors))
    assert report.latency.requests == len(embedded) == 2


def test_tokens_are_those_of_the_prompt(router, cases):
    block = router.route(cases[0].request).prompt()
    assert evaluate(router, cases[:1]).tokens == (block.tokens, block.tokens_saved)


@pytest.mark.parametrize(
    ("answer", "selected"),
    [
        (None, ()),
        ("", ()),
        ("ab", ("ab",)),
        (iter("abacdefg"), tuple("abcde")),
        ([Skill(name="a", description="")], ("a",)),
    ],
)
def test_a_callable_may_answer_in_any_usual_shape(answer, selected):
    report = evaluate(lambda request: answer, [Case(request="x", expect=["a"])])
    assert report.decisions[0].selected == selected
    assert report.latency.requests == 1


def test_a_callable_gets_history_if_it_takes_it():
    case = Case(request="again", history=["a"], expect=["a"])
    assert evaluate(lambda request, history: history, [case]).metrics["hit1"] == 100


def test_a_callable_may_name_types_that_are_not_imported():
    def pick(request: str, history: Conversation) -> list[str]:  # noqa: F821
        return history

    assert evaluate(pick, [Case(request="again", history=["a"], expect=["a"])]).metrics["hit1"] == 100


def test_a_callable_borrows_a_library_but_not_its_evidence(router, cases):
    report = evaluate(lambda request: ["Bake-Bread", "invented"], cases, library=router)
    assert report.decisions[0].selected == ("bake-bread", "invented")
    assert list(report.by_category) == ["kitchen"]
    assert (report.evidence(report.failures[0]), report.tokens) == ([], None)


@pytest.mark.parametrize(
    ("picker", "cases", "cause"),
    [
        (str.split, [], "no cases"),
        (str.split, [Case(request="x")], "expects no skill"),
        (len, [Case(request="x", expect=["a"])], "gave int"),
        ("skills/", [Case(request="x", expect=["a"])], "cannot be evaluated"),
    ],
)
def test_bad_input_names_its_cause(picker, cases, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(picker, cases)
