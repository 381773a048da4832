import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from skillsift import Router, Skill
from skillsift.index import store as stores
from skillsift.index.glossary import Glossary
from skillsift.index.store import Store

any_array = arrays(st.sampled_from(["i1", "u8", "f4", "?"]), array_shapes(min_side=0))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="module")
def glossary(store):
    return Glossary(store)


def build(name):
    return Router.load(Skill(name=name, description="Water the plants."), keywords_only=True).store.folder


@given(st.dictionaries(st.text(max_size=5), any_array, max_size=4))
def test_arrays_come_back_as_they_were_saved(store, saved):
    store.save("part", saved)
    loaded = store.load("part")
    assert loaded.keys() == saved.keys()
    for name, array in saved.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


@given(place=st.integers(0, 255), cut=st.booleans())
def test_a_file_that_is_cut_or_altered_anywhere_is_not_loaded(store, place, cut):
    store.save("part", {"numbers": np.arange(24)})
    path = store.folder / "part.bin"
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.write_bytes(data[:place] if cut else data)
    assert store.load("part") is None


def test_arrays_in_use_outlive_their_files_replacement(store):
    store.save("part", {"numbers": np.arange(5000)})
    held = store.load("part")["numbers"]
    store.save("part", {"numbers": np.zeros(1)})
    assert held[-1] == 4999


def test_an_index_of_another_format_is_built_again(library, index, monkeypatch):
    def formats():
        return {path.read_bytes().split(b'"format": ')[1].split(b",")[0] for path in index.rglob("*.bin")}

    with monkeypatch.context() as patch:
        patch.setattr(stores, "FORMAT", 0)
        Router.load(library)
    assert formats() == {b"0"}
    assert Router.load(library).route("weather forecast for Oslo").names == ["weather"]
    assert formats() == {b"%d" % stores.FORMAT}


def test_edits_leave_no_old_snapshot_and_no_unused_vector(library, index, write_skill):
    def sizes():
        return {path.name: path.stat().st_size for path in index.rglob("*.bin")}

    router, before = Router.load(library), sizes()
    for n in range(10):
        write_skill("weather", f"Give the weather forecast for a city {n}.")
        router.refresh()
    assert sizes() == pytest.approx(before, abs=256)


def test_what_has_long_gone_unused_is_removed_and_nothing_else(index):
    old, used = build("old"), build("used")
    (notes := index / "library-notes").mkdir()
    for path in old, used, notes:
        os.utime(path, (0, 0))
    assert build("used") == used
    build("new")
    assert (old.exists(), used.exists(), notes.exists()) == (False, True, True)


def test_only_the_most_recently_used_libraries_are_kept(index):
    folders = [build(f"skill-{n}") for n in range(70)]
    assert len(list(index.iterdir())) == 64
    assert (folders[0].exists(), folders[-1].exists()) == (False, True)


def test_the_glossary_gives_english_terms_for_the_longest_chinese_words(glossary):
    assert [word for word, _ in glossary.words("电子邮件 and 天气")] == ["电子邮件", "天气"]
    assert "weather" in glossary.glosses("明天的天气")
    assert glossary.glosses("電子郵件") == glossary.glosses("电子邮件")
    assert glossary.glosses("plain English") == {}


@given(st.text(st.characters(min_codepoint=0x4DF0, max_codepoint=0xA010) | st.characters()))
def test_any_text_has_glosses_weighted_up_to_one(glossary, text):
    assert all(0 < weight <= 1 for weight in glossary.glosses(text).values())
