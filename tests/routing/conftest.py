import pytest

from skillsift import Router, Skill


@pytest.fixture(scope="session")
def by_keywords():
    """A router with no model over these Skills, and one more for each name=description."""

    def load(*skills, **described):
        more = [Skill(name=name.replace("_", "-"), description=text) for name, text in described.items()]
        return Router.load([*skills, *more], keywords_only=True)

    return load


@pytest.fixture(scope="session")
def starter_by_keywords(starter_folder):
    return Router.load(starter_folder, keywords_only=True)


@pytest.fixture(params=["starter", "starter_by_keywords"])
def either(request):
    """The starter library, with the real models and without."""
    return request.getfixturevalue(request.param)
