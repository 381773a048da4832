from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillsift.encoding.sentences import sentences
from skillsift.encoding.terms import count_terms, is_english, terms

any_text = st.text(st.characters() | st.sampled_from("aB c_+#.!'合并與。\n\udc80"))
plain_text = st.text("abcdeRST012 +#_-")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Merging PDFs", "merge pdf"),
        ("ＰＤＦ", "pdf"),
        ("cafe\u0301", "café"),
        ("get_user_id", "get user id"),
        ("the user’s files", "user file"),
        ("合併與拆分", "合并与拆分"),
        ("拆分pdf", "拆分 PDF"),
    ],
)
def test_two_ways_to_write_a_thing_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_camel_case_gives_its_parts_and_the_whole():
    assert set(terms("parse HTTP response parsehttpresponse")) == set(terms("parseHTTPResponse"))


def test_short_names_of_languages_stay_apart():
    assert terms("C, C++, C# and R") == ["c", "c++", "c#", "r"]


def test_chinese_gives_characters_and_pairs():
    assert set(terms("合并文档")) == {"合", "并", "文", "档", "合并", "并文", "文档"}


def test_filler_gives_no_terms():
    assert terms("could you please do this for me? 吗") == []


@given(any_text)
def test_any_text_gives_terms_that_can_be_stored(text):
    found = terms(text)
    assert all(term.encode() and term.split() == [term] for term in found)
    assert count_terms(text) == Counter(found)


@given(any_text, any_text)
def test_the_terms_of_two_texts_are_those_of_each(one, other):
    assert terms(f"{one}\n{other}") == terms(one) + terms(other)


@given(plain_text)
def test_full_width_text_gives_the_terms_of_plain_text(text):
    assert terms("".join("\u3000" if each == " " else chr(ord(each) + 0xFEE0) for each in text)) == terms(
        text
    )


@pytest.mark.parametrize(
    ("text", "english"),
    [("merge the café's PDFs 😀", True), ("合并 PDF", False), ("объединить файлы", False)],
)
def test_english_is_told_by_its_script(text, english):
    assert is_english(text) is english


@pytest.mark.parametrize(
    "parts",
    [
        ["Merge them.", "Is it done?", "Good!"],
        ["合并文档。", "发给小王！", "好吗？"],
        ["Open report.pdf, e.g. with v2.10 vs. v3.", "Then stop."],
    ],
)
def test_prose_is_split_where_its_sentences_end(parts):
    assert sentences(" ".join(parts)) == sentences("\r\n".join(parts)) == parts


@given(any_text)
def test_splitting_into_sentences_loses_no_word(text):
    parts = sentences(text)
    assert all(part and part == part.strip() for part in parts)
    assert list(filter(str.isalnum, "".join(parts))) == list(filter(str.isalnum, text))
