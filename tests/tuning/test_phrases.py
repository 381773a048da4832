from skillsift.tuning.phrases import phrases


def test_phrases_are_runs_of_telling_words():
    assert phrases(["Could you please find cheap flights, maybe?"], 2) == [
        "find",
        "cheap",
        "flights",
        "find cheap",
        "cheap flights",
    ]


def test_arguments_and_passing_names_are_no_phrases():
    texts = ["mail ~/tax.pdf to Maria at m@example.org, key sk-a1b2, in Slack", "post in Slack"]
    assert phrases(texts, 1) == ["mail", "key", "slack", "post"]


def test_a_chinese_phrase_is_bounded_by_grammar_or_repeated():
    assert phrases(["请帮我把发票报销一下", "上个月资产负债表导出来", "新版资产负债表找不到"], 2) == [
        "发票报销",
        "资产负债表",
    ]
