import pytest

from skillsift import Access, Router, Skill
from skillsift.errors import UnknownSkillError

TEXT = "print the monthly payslips"
ABOUT = "Print the monthly payslips."


@pytest.fixture(scope="module")
def router(by_keywords):
    return by_keywords(
        Skill(name="stable", description=ABOUT, category="HR"),
        Skill(name="manual", description=ABOUT, tier="manual"),
        Skill(name="deprecated", description=ABOUT, status="deprecated"),
        Skill(name="beta", description=ABOUT, status="beta"),
        Skill(name="house-style", description="Write in plain words.", tier="always"),
        Skill(name="maps", description="Draw street maps.", category="travel"),
    )


@pytest.mark.parametrize(
    ("access", "names"),
    [
        (None, {"stable", "maps"}),
        (Access(beta=True), {"stable", "maps", "beta"}),
        (Access(enable=["manual", "deprecated"]), {"stable", "maps", "manual", "deprecated"}),
        (Access(categories=["hr"]), {"stable"}),
        (Access(allow=["ma*"]), {"maps"}),
        (Access(allow="code:stable"), {"stable"}),
        (Access(allow=["maps"], enable=["manual"], beta=True), {"maps"}),
        (Access(allow=["maps"], categories=["hr"]), set()),
        (Access(allow=[]), set()),
    ],
)
def test_access_settles_which_skills_can_be_picked(router, access, names):
    assert set(router.rank(TEXT, access=access).names) == names


def test_a_deprecated_skill_can_be_invoked_but_one_in_beta_cannot(router):
    assert router.route("/deprecated").names[0] == "deprecated"
    assert "beta" not in router.rank("/beta").names


@pytest.mark.parametrize("keywords_only", [False, True])
@pytest.mark.parametrize(
    ("rivals", "access"),
    [
        ({"tier": "manual"}, None),
        ({"status": "beta"}, None),
        ({"status": "deprecated"}, None),
        ({"category": "other"}, Access(categories=["hr"])),
        ({}, Access(allow=["wages"])),
    ],
)
def test_eligibility_comes_before_the_cut_to_k(rivals, access, keywords_only):
    better = [Skill(name=f"payslips-{n}", description=ABOUT, **rivals) for n in range(70)]
    wages = Skill(name="wages", description="Work out staff wages, and print payslips.", category="hr")
    router = Router.load([*better, wages], keywords_only=keywords_only)
    assert router.rank(TEXT, k=1, access=access).names == ["wages"]


@pytest.mark.parametrize("text", [TEXT, "", "write in plain words"])
def test_an_always_skill_is_in_every_prompt_and_in_no_match(router, text):
    selection = router.route(text, k=1)
    assert [skill.name for skill in selection.always] == ["house-style"]
    assert "house-style" not in selection.names
    assert "house-style" in selection.prompt()
    assert [tool["name"] for tool in selection.tools("mcp")] == ["house-style", *selection.names]


def test_a_hidden_skill_shows_in_no_answer_and_no_error(router):
    access = Access(allow=["maps"])
    selection = router.route(TEXT, access=access)
    shown = f"{selection.as_dict(explain=True)} {selection.prompt()}"
    assert "stable" not in shown
    assert "house-style" not in shown
    with pytest.raises(UnknownSkillError):
        router.explain(TEXT, "stable", access=access)
    with pytest.raises(UnknownSkillError) as refusal:
        router.skill("stabel", access)
    assert "stable" not in str(refusal.value)


def test_one_callers_answer_is_never_served_to_another(router):
    assert "stable" in router.route(TEXT).names
    assert "stable" not in router.route(TEXT, access=Access(allow=["maps"])).names
    assert "stable" not in router.route("the same again", history=[TEXT], access=Access(allow=["maps"])).names
