"""However an index came about, it gives the same answers."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillsift import Router, Skill

WORDS = "weather forecast invoice customer merge PDF table photo resize train ticket".split()  # noqa: SIM905
REQUESTS = ["weather forecast for my train", "merge the invoice PDF. Then resize a customer photo.", "火车票"]
CHINESE = ["合并文档", "火车票"]

phrase = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
fields = st.fixed_dictionaries(
    {"description": phrase | phrase | st.sampled_from(CHINESE)},
    optional=dict.fromkeys(("tags", "examples", "not_for"), st.lists(phrase, max_size=2)) | {"body": phrase},
)
libraries = st.dictionaries(st.sampled_from("abcdef"), fields, min_size=1, max_size=6)
both_ways = pytest.mark.parametrize("keywords_only", [False, True])


def scores(router):
    return {(text, match.name): match.score for text in REQUESTS for match in router.rank(text)}


@both_ways
@settings(max_examples=15)
@given(
    first=libraries, edits=st.lists(st.tuples(libraries, st.sampled_from("abcdef")), min_size=1, max_size=3)
)
def test_an_incremental_build_answers_as_a_fresh_one(keywords_only, first, edits):
    with tempfile.TemporaryDirectory() as scratch:
        catalogue = Path(scratch, "skills.json")

        def save(skills):
            catalogue.write_text(json.dumps([{"name": name, **each} for name, each in skills.items()]))

        def load(index):
            return Router.load(catalogue, keywords_only=keywords_only, index=Path(scratch, index))

        save(skills := first)
        running = load("running")
        for changed, dropped in edits:
            scores(running), scores(load("restarted"))
            save(skills := {name: each for name, each in skills.items() if name != dropped} | changed)
            running.refresh()
        fresh = pytest.approx(scores(load("fresh")), abs=0.01)
        assert scores(running) == fresh
        assert scores(load("restarted")) == fresh


@both_ways
@settings(max_examples=15)
@given(library=libraries, data=st.data())
def test_the_order_of_skills_does_not_matter(keywords_only, library, data):
    def ranked(skills):
        with tempfile.TemporaryDirectory() as index:
            return list(scores(Router.load(skills, keywords_only=keywords_only, index=index)).items())

    skills = [Skill(name=name, **each) for name, each in library.items()]
    assert ranked(data.draw(st.permutations(skills))) == ranked(skills)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_skill_routes_alike_however_its_file_was_saved(library, write_skill, encoding):
    path = write_skill("trains", "预订火车票，查询列车的时刻和票价。")
    clean = scores(Router.load(library, keywords_only=True))
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    path.rename(path.with_name("skill.md"))
    assert scores(Router.load(library, keywords_only=True)) == clean


def test_links_and_identical_copies_give_one_skill(library, write_skill):
    write_skill("copies/weather", "Give the weather forecast for a city.")
    for name, target in {"one": "weather", "two": "weather", "dangling": "gone", "loop": "."}.items():
        (library / name).symlink_to(target)
    assert sorted(Router.load(library, keywords_only=True).rank("weather").names) == ["invoices", "weather"]


def test_the_latest_version_is_used_unless_another_is_pinned(tmp_path, write_skill):
    for version in "1.9", "1.10", "2.0-rc1":
        write_skill(f"{version}/weather", "Give the forecast.", f"version: {version}")

    def used(**pins):
        return Router.load(tmp_path / "skills", keywords_only=True, pins=pins).skill("weather").version

    assert (used(), used(weather="1.9")) == ("1.10", "1.9")
