import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift import Case, Router
from skillsift.errors import InputError, LimitError, UnknownSkillError
from skillsift.routing.calibration import Calibration

REQUESTS = [
    "pull the table out of this PDF",
    "把这两个 PDF 合并，然后发邮件给小王",
    "thanks!",
    "",
    "handle this file",
    "/calculator 2 + 2",
    "Count the words of my essay. Then proofread it.",
    "pull the table out of this PDF",
]
FORECAST = "what is the weather forecast for Oslo"


def answers(selections):
    return [(each.outcome, each.names, [round(match.score, 3) for match in each]) for each in selections]


@pytest.fixture
def folder(write_skill, tmp_path):
    write_skill("first", "Give the weather forecast for a city.")
    write_skill("second", "Create and send invoices to customers.")
    return tmp_path / "skills"


def test_rank_gives_the_full_top_k_even_where_nothing_fits(either):
    for text in "who won the football last night", "":
        assert len(either.rank(text, k=7)) == 7
        assert either.rank(text, k=7) == either.route(text, k=7, abstain=False)


def test_a_smaller_k_gives_the_start_of_the_same_ranking(either):
    assert either.rank(REQUESTS[0], k=3).names == either.rank(REQUESTS[0], k=1000).names[:3]


@given(text=st.text(st.characters() | st.sampled_from("/$`\n 合并。\udc80\0")) | st.sampled_from(REQUESTS))
def test_any_text_gets_a_sound_selection(starter, text):
    selection = starter.route(text, k=3)
    scores = [match.score for match in selection]
    assert len(set(selection.names)) == len(scores) <= 3
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert bool(selection) == (selection.outcome != "none")
    assert json.dumps(selection.as_dict(explain=True), ensure_ascii=False, allow_nan=False).encode()


def test_an_empty_library_gives_nothing():
    assert Router.load([]).rank(FORECAST).outcome == "none"


def test_route_many_gives_what_route_gives(either):
    either.forget()
    together = answers(either.route_many(iter(REQUESTS), k=3))
    either.forget()
    assert together == answers(either.route(text, k=3) for text in REQUESTS)


def test_threads_that_share_a_router_get_the_answers_of_one_alone(either):
    texts = [f"{text} {n}" for n in range(10) for text in REQUESTS]
    alone = answers(map(either.route, texts))
    either.forget()
    with ThreadPoolExecutor(8) as pool:
        assert answers(pool.map(either.route, texts)) == alone


def test_processes_with_other_hash_seeds_give_the_same_answers(starter, starter_folder):
    code = """if True:
        import json, sys, skillsift
        selections = skillsift.Router.load(sys.argv[1]).route_many(json.loads(sys.argv[2]))
        print(json.dumps([selection.as_dict(explain=True) for selection in selections]))
    """
    command = [sys.executable, "-c", code, starter_folder, json.dumps(REQUESTS)]
    one, other = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12")
    assert one == other
    assert json.loads(one)[0]["matches"][0]["name"] == starter.route(REQUESTS[0]).names[0]


@pytest.mark.parametrize("keywords_only", [False, True])
def test_a_refresh_sees_a_word_changed_for_one_of_the_same_length(folder, keywords_only):
    router = Router.load(folder, keywords_only=keywords_only)
    assert router.route(FORECAST).names == ["first"]
    assert not router.refresh()
    path = folder / "first/SKILL.md"
    before = path.stat()
    path.write_text(path.read_text().replace("weather forecast", "railway stations"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert router.refresh()
    for fresh in router, Router.load(folder, keywords_only=keywords_only):
        assert fresh.route(FORECAST).names == []
        assert fresh.route("list the railway stations of this city").names == ["first"]


def test_a_refresh_sees_a_deleted_skill_and_an_earlier_selection_keeps_it(folder):
    router = Router.load(folder, keywords_only=True)
    earlier = router.route(FORECAST)
    shutil.rmtree(folder / "first")
    assert router.refresh()
    assert router.rank(FORECAST).names == ["second"]
    assert "weather" in earlier[0].skill.description


def test_requests_are_answered_while_another_thread_refreshes(folder, write_skill):
    router = Router.load(folder, keywords_only=True)

    def grow():
        for n in range(10):
            write_skill(f"added-{n}", f"Water plant number {n}.")
            router.refresh()

    with ThreadPoolExecutor(1) as pool:
        growing, seen = pool.submit(grow), set()
        while not (seen and growing.done()):
            router.forget()
            seen.add(router.route(FORECAST)[0].skill.name)
        growing.result()
    assert (seen, len(router.skills)) == ({"first"}, 12)


def test_one_bad_skill_stops_no_other_and_is_mentioned_once(folder, caplog):
    (folder / "second/SKILL.md").write_bytes(b"\x89PNG\0\0\0\r")
    router = Router.load(folder, keywords_only=True)
    router.refresh()
    assert router.route(FORECAST).names == ["first"]
    assert [problem.file for problem in router.problems] == [str(folder / "second/SKILL.md")]
    assert caplog.text.count("SKILL.md") == 1


def test_a_trial_edit_changes_neither_the_router_nor_its_files(folder):
    router, text = Router.load(folder, keywords_only=True), "chase the overdue debtors"
    assert router.edited("second", add_tags=["overdue debtors"]).route(text).names == ["second"]
    assert router.route(text).names == Router.load(folder, keywords_only=True).route(text).names == []


def test_a_calibration_holds_after_a_restart(folder, tmp_path):
    Calibration(threshold=0.123).save(tmp_path / "calibration.json")
    selection = Router.load(folder, keywords_only=True, calibration=tmp_path / "calibration.json").route(
        FORECAST
    )
    assert selection.as_dict()["threshold"] == 0.123
    assert "threshold of 0.12" in selection.reason


def test_explain_shows_terms_tags_the_best_passage_and_each_score(starter):
    router = starter.edited("pdf-tables", add_tags=["quarterly figures"])
    evidence = router.route("pull the tables of quarterly figures out of this PDF")[0].evidence
    assert {"tables", "PDF"} <= set(evidence.terms)
    assert "quarterly figures" in evidence.tags
    assert evidence.passage
    assert any(evidence.scores.values())


def test_explain_says_why_a_skill_was_not_chosen(starter):
    assert starter.explain(REQUESTS[0], "pdf-tables") == starter.route(REQUESTS[0])[0]
    assert "far" in starter.explain(REQUESTS[0], "send-email").evidence.reason
    assert "/publish-release" in starter.explain("publish a release", "publish-release").evidence.reason
    assert "top k" in starter.route("/calculator /translate", k=1).passed_over[0].evidence.reason


@pytest.mark.parametrize("keywords_only", [False, True])
def test_feedback_is_learned_but_its_words_are_never_shown(folder, keywords_only):
    lesson = Case(request="staple the Zorblax dossier", expect=["second"])
    router = Router.load(folder, keywords_only=keywords_only).learned([lesson])
    selection = router.rank("aardvark zorblax zebra dossier")
    assert selection.names[0] == "second"
    shown = f"{selection.as_dict(explain=True)} {selection.prompt()} {selection[0].skill.examples}"
    assert [word for word in ("staple", "zorblax", "dossier") if word in shown.lower()] == []


def test_a_selection_gives_its_best_category(starter):
    category = starter.route(REQUESTS[0]).category
    assert category.name == "documents"
    assert 0.5 < category.confidence <= 1
    assert starter.route("thanks!").category is None


def test_a_shared_name_is_an_error_that_lists_the_ids(write_skill, tmp_path):
    write_skill("code/review", "Review a pull request.")
    write_skill("law/review", "Review a contract.")
    router = Router.load(tmp_path / "skills", keywords_only=True)
    with pytest.raises(UnknownSkillError, match="skills:code/review, skills:law/review"):
        router.skill("review")
    assert router.skill("skills:law/review").description == "Review a contract."


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"request": None}, InputError, "not NoneType"),
        ({"request": "hi", "history": [{"role": "user"}]}, InputError, "not dict"),
        ({"request": "hi", "k": 0}, InputError, "1 or more"),
        ({"request": "hi", "k": 1001}, LimitError, "1,000"),
        ({"request": "x" * 1_000_001}, LimitError, "1,000,000"),
    ],
)
def test_a_bad_argument_is_named(starter_by_keywords, arguments, error, message):
    with pytest.raises(error, match=message):
        starter_by_keywords.route(**arguments)
