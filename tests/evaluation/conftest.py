import json

import pytest

from skillsift import Case, Router
from skillsift.evaluation import Decision

# So far apart that any sensible weights route them alike.
SKILLS = [
    {"name": "bake-bread", "description": "Bake sourdough bread loaves in an oven.", "category": "kitchen"},
    {"name": "brew-tea", "description": "Steep green tea leaves in a teapot.", "category": "kitchen"},
    {
        "name": "mend-bicycle",
        "description": "Repair a bicycle chain or a punctured tyre.",
        "category": "garage",
        "tags": ["zorblax"],
        "examples": ["my bicycle chain fell off"],
    },
    {"name": "tune-guitar", "description": "Tune guitar strings to a pitch.", "category": "music"},
]


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "skills.json"
    path.write_text(json.dumps(SKILLS))
    return path


@pytest.fixture(scope="session")
def router(catalogue):
    return Router.load(catalogue)


@pytest.fixture
def cases():
    """The last one is labelled wrongly, and so fails."""
    return [
        Case(request="bake a sourdough bread loaf", expect=["bake-bread"]),
        Case(request="steep green tea in a teapot", expect=["brew-tea"]),
        Case(request="repair the punctured tyre of my bicycle", kind="boundary", reject=["brew-tea"]),
        Case(request="", kind="negative"),
        Case(request="tune my guitar strings", kind="boundary", expect=["brew-tea"], reject=["tune-guitar"]),
    ]


@pytest.fixture(scope="session")
def decide():
    """A decision on skills whose names are single letters."""

    def make(request, expect="", selected="", ranked=None, *, reject="", kind="positive", **more):
        case = Case(request=request, kind=kind, expect=tuple(expect), reject=tuple(reject))
        outcome = more.pop("outcome", "match" if selected else "none")
        return Decision(case, outcome, tuple(selected), tuple(selected if ranked is None else ranked), **more)

    return make
