import pytest

from skillsift import Access, Skill

VERBS = """find trace dump add drop load save walk sort rank copy link cut join fold
    draw list diff scan seed sync tag test trim view wrap zip mark pack plot"""


@pytest.fixture(scope="module")
def router(by_keywords):
    tools = [Skill(name=f"graph_{verb}", description="Operate on the code graph.") for verb in VERBS.split()]
    return by_keywords(
        *tools,
        Skill(name="deploy-site", description="Upload the website to production.", tier="manual"),
        Skill(name="周报", description="生成工作周报。"),
        linear="Track issues and projects.",
        weather="Give the weather forecast for a city.",
    )


def invoked(selection):
    return [match.name for match in selection if "invokes" in match.evidence.reason]


@pytest.mark.parametrize("sigil", ["", "/", "$"])
def test_each_of_several_named_tools_comes_first_in_the_order_of_mention(router, sigil):
    names = ["graph_trace", "graph_find", "graph_dump"]
    assert router.route(" ".join(sigil + name for name in names)).names[:3] == names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("/linear what is the weather forecast", "linear"),
        ("what is the weather forecast? Use $linear.", "linear"),
        ("linear", "linear"),
        ("/LINEAR", "linear"),
        ("／linear", "linear"),
        ("用/linear看看", "linear"),
        ("/周报", "周报"),
        ("call `graph_zip` for the weather forecast", "graph_zip"),
    ],
)
def test_an_invoked_skill_comes_first(router, text, name):
    selection = router.route(text)
    assert (selection.outcome, selection.names[0], invoked(selection)) == ("match", name, [name])


@pytest.mark.parametrize(
    "text",
    [
        "fit a linear model",
        "open src/linear/main.py",
        "open /linear/notes.txt",
        "read graph_find.py",
        "see https://example.com/linear",
        "echo $LINEAR",
        "why is `x = graph_find(y)` slow",
        "why is this slow?\n```\n/linear\ngraph_find\n```",
    ],
)
def test_a_name_in_prose_code_or_a_path_is_no_invocation(router, text):
    assert invoked(router.rank(text)) == []


def test_only_a_sigil_unlocks_a_manual_skill(router):
    for text in "deploy-site", "run deploy-site", "upload the website to production":
        assert "deploy-site" not in router.rank(text, k=50).names
    for text in "/deploy-site", "run $deploy-site now":
        assert router.route(text).names[0] == "deploy-site"


def test_no_invocation_overrides_an_allow_list(router):
    access = Access(allow=["weather"], enable=["deploy-site"])
    assert router.rank("/linear /deploy-site graph_find", access=access).names == ["weather"]
