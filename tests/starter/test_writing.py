def test_words_are_counted_in_english_and_chinese(call):
    assert call("word-count", text="It's well-known.\r\n\r\n你好，世界 👍🏽") == {
        "words": 6,
        "characters": 25,
        "characters_without_spaces": 21,
        "paragraphs": 2,
        "reading_minutes": 1,
    }


def test_an_empty_text_counts_as_nothing(call):
    assert set(call("word-count", text="").values()) == {0}
