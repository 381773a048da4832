"""What is picked, with the real models."""

import pytest

from skillsift import Router, Skill, evaluate

LOG = "2026-03-01 12:00:{0:02} INFO worker {0} connected to pool, queue depth {0}\n"
STORY = (
    "We moved offices last spring and the team has grown since.",
    "Most of us now work from home on Fridays.",
    "The old supplier was slow, so we changed to another in June.",
    "Nobody remembers who set up the first server.",
    "Our manager is away until the end of the month.",
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("pull the table out of this PDF", "pdf-tables"),
        ("make this picture 800 pixels wide", "image-resize"),
        ("how many kilometres is 30 miles", "unit-convert"),
        ("帮我写一下本周的周报", "weekly-report"),
        ("幫我寫一下本週的週報", "weekly-report"),
    ],
)
def test_a_request_finds_its_skill(starter, text, name):
    selection = starter.route(text)
    assert (selection.outcome, selection.names[0]) == ("match", name)


@pytest.mark.parametrize(
    "text",
    [
        *("thanks!", "ok go on", "好的", "", " \n\t"),
        *("rename this variable", "why did that fail?"),
        *("who won the football last night", "推荐一家附近的火锅店"),
    ],
)
def test_a_request_that_needs_no_skill_gets_none(starter, text):
    selection = starter.route(text)
    assert (selection.outcome, selection.names, selection.prompt()) == ("none", [], "")
    assert selection.reason


def test_one_shared_word_is_not_a_match(starter_folder):
    linear = Skill(
        name="linear", description="Create and update issues and projects in the Linear issue tracker."
    )
    for router in Router.load(linear), Router.load([starter_folder, linear]):
        assert "linear" not in router.route("fit a linear model to these points").names
        assert router.route("open an issue in Linear for this bug").names[0] == "linear"


@pytest.mark.parametrize("keywords_only", [False, True])
def test_a_library_of_one_abstains_too(keywords_only):
    only = Skill(name="text-reformat", description="Reformat and convert text files with sed and awk.")
    router = Router.load(only, keywords_only=keywords_only)
    assert router.route("convert 30 miles to km").outcome == "none"
    assert router.route("明天北京的天气怎么样").outcome == "none"
    assert router.route("use awk to reformat the columns of this text file").names == ["text-reformat"]


@pytest.mark.parametrize("text", ["帮我把两个文档合并一下", "拆分pdf", "ＰＤＦ"])
@pytest.mark.parametrize("keywords_only", [False, True])
def test_a_chinese_description_is_found_however_the_request_is_typed(text, keywords_only):
    described = {"documents": "合并和拆分 PDF 文档", "weather": "查询城市的天气预报", "trains": "预订火车票"}
    skills = [Skill(name=name, description=about) for name, about in described.items()]
    assert Router.load(skills, keywords_only=keywords_only).route(text).names[:1] == ["documents"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("给老板发一封电子邮件，带上附件", "send-email"),
        ("检查这篇文章的拼写和语法", "proofread"),
        ("compress this photo to under 200 KB", "image-compress"),
        ("write the minutes of this meeting", "meeting-minutes"),
    ],
)
def test_a_request_finds_a_skill_in_the_other_language(either, text, name):
    assert either.route(text).names[:1] == [name]


@pytest.mark.parametrize("keywords_only", [False, True])
@pytest.mark.parametrize(
    ("weather", "hotel", "text"),
    [
        ("Give the weather forecast for a city.", "Book a hotel room.", "明天的天气预报"),
        ("查询城市的天气预报。", "预订酒店房间。", "what is the weather forecast"),
    ],
)
def test_a_library_wholly_in_one_language_answers_the_other(weather, hotel, text, keywords_only):
    skills = [Skill(name="first", description=hotel), Skill(name="second", description=weather)]
    assert Router.load(skills, keywords_only=keywords_only).route(text).names[:1] == ["second"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("推荐电影", ["films"]),
        ("画一个柱状图", ["charts"]),
        ("改一下我的简历", ["careers"]),
        ("what's the weather in Beijing tomorrow", ["weather"]),
        ("等一下", []),
        ("秦始皇为什么要修长城", []),
    ],
)
def test_a_few_words_are_enough_for_a_one_line_description(text, names):
    described = {
        "films": "Recommend movies and shows, and say where they stream.",
        "charts": "Draw a bar chart or a line chart from numbers.",
        "puzzles": "Play sudoku at any level.",
        "careers": "Write or improve a resume.",
        "weather": "Give the latest weather information.",
        "parcels": "Track a shipment.",
    }
    router = Router.load([Skill(name=name, description=about) for name, about in described.items()])
    assert router.route(text).names[:1] == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Extract the tables from this PDF, then resize the logo to 200 pixels wide and e-mail it to Sam.",
            {"pdf-tables", "image-resize", "send-email"},
        ),
        ("Resize the logo to 200 pixels wide and email it to Sam.", {"image-resize", "send-email"}),
        ("把这两个 PDF 合并，然后发邮件给小王", {"pdf-merge", "send-email"}),
    ],
)
def test_a_request_with_several_needs_gets_them_all(starter, text, names):
    assert names <= set(starter.route(text).names)


@pytest.mark.parametrize(
    "page",
    [
        "".join(map(LOG.format, range(60))),
        "```python\n" + "def step(rows):\n    return [row.strip() for row in rows]\n" * 40 + "```",
        " ".join(f"{line[:-1]}, as note {n} says." for n in range(8) for line in STORY),
    ],
    ids=["logs", "code", "prose"],
)
def test_a_page_long_task_finds_a_need_stated_only_at_its_end(starter, page):
    text = f"Here is some background.\n{page}\nFinally, resize the banner image to 800 pixels wide."
    assert "image-resize" in starter.route(text).names


@pytest.mark.parametrize("text", ["handle this file", "处理一下这个文件", "do something with this PDF"])
def test_a_vague_request_is_unclear_and_offers_candidates(starter, text):
    selection = starter.route(text)
    assert selection.outcome == "unclear"
    assert len(selection) > 1
    assert "Ask the user" in selection.prompt()


@pytest.mark.parametrize(
    "wording",
    [
        {"description": "Extract the text of a PDF. Not for scanned PDFs."},
        {"description": "Extract the text of a PDF.", "not_for": ["scanned PDFs"]},
        {"description": "Extract the text of a PDF.", "body": "## When not to use\n\n- Scanned PDFs"},
    ],
    ids=["sentence", "field", "heading"],
)
def test_not_for_moves_a_request_away_from_a_skill(wording):
    other = Skill(name="ocr", description="Recognise the text in scanned pages and photos.")
    plain = Router.load([Skill(name="pdf-text", description="Extract the text of a PDF."), other])
    fenced = Router.load([Skill(name="pdf-text", **wording), other])
    text = "get the text out of this scanned PDF"
    assert fenced.explain(text, "pdf-text").score < plain.explain(text, "pdf-text").score
    assert fenced.route(text).names[0] == "ocr"
    assert "scanned" in fenced.explain(text, "pdf-text").evidence.not_for.lower()
    assert fenced.route("extract the text of this PDF").names[0] == "pdf-text"


@pytest.mark.parametrize(
    "sentence", ["Do not use for invoices.", "For invoices, see billing.", "不适用于发票。"]
)
def test_what_a_skill_is_not_for_never_counts_for_it(by_keywords, sentence):
    router = by_keywords(letters=f"Draft formal letters. {sentence}", maps="Draw street maps.")
    assert router.route("invoices 发票").outcome == "none"


@pytest.mark.parametrize("field", ["tags", "examples"])
def test_tags_and_examples_are_evidence(by_keywords, field):
    router = by_keywords(
        Skill(name="ledger", description="Keep the books.", **{field: ["reconcile bank statements"]}),
        maps="Draw street maps.",
    )
    assert router.route("reconcile my bank statements").names == ["ledger"]


@pytest.mark.parametrize(
    ("history", "text"),
    [
        (["extract the table on page 2 of this PDF"], "now do the same for page 3"),
        (["extract the table on page 2 of this PDF", "thanks!"], "now do the same for page 3"),
        (["把这个 PDF 第 2 页的表格提取出来"], "第 3 页也一样"),
    ],
)
def test_a_follow_up_keeps_the_earlier_skill(starter, history, text):
    assert starter.route(text, history=history).names[0] == "pdf-tables"


@pytest.mark.parametrize("text", ["now convert 30 miles to kilometres", "e-mail my landlord", "thanks!"])
def test_a_change_of_subject_drops_the_earlier_skill(starter, text):
    selection = starter.route(text, history=["extract the table on page 2 of this PDF"])
    assert selection.names == starter.route(text).names
    assert "pdf-tables" not in selection.names


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("off-topic", {"quiet": 95}),
        ("coding", {"quiet": 85}),
        ("vague", {"vague": 85}),
        ("not-for", {"clear": 80}),
        ("history", {"passed": 90}),
        ("long", {"kept": 90}),
    ],
)
def test_each_behaviour_holds_on_its_cases(starter, starter_folder, name, floors):
    metrics = evaluate(starter, starter_folder.parent / "eval" / "cases" / f"{name}.yaml").metrics
    assert all(metrics[measure] >= floor for measure, floor in floors.items()), metrics
