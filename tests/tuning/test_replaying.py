import shutil

import pytest

from skillsift import Router
from skillsift.errors import InputError
from skillsift.tuning import replay

RAIN, SOUP = "weather forecast for Oslo, with rain and wind", "find cooking recipes by ingredient: leeks"
TRAINS = [
    "buy a train ticket to Paris",
    "book train tickets from Rome to Milan",
    "how much is the train to Berlin",
]


@pytest.fixture
def router(project):
    router = Router.load("skills", log="log.jsonl")
    for request in [RAIN, RAIN, SOUP, *TRAINS, "tune my guitar strings", "thanks!", "thanks!"]:
        router.route(request)
    return router


def test_an_unchanged_library_changes_nothing_and_replay_is_not_logged(router):
    before = router.settings.log.read_bytes()
    found = replay(router)
    assert (found.decisions, found.changed, found.fallen, found.never_chosen) == (9, [], [], ["invoices"])
    assert router.settings.log.read_bytes() == before


def test_a_removed_skill_shows_as_changes_and_a_fallen_share(router, project):
    shutil.rmtree(project / "skills/weather")
    router.refresh()
    found = replay(router)
    assert found.changed == [(RAIN, "weather", "(none)", 2)]
    assert found.fallen == [("weather", 22.22, 0)]


def test_requests_that_no_skill_covers_are_grouped_by_subject(router):
    (cluster,) = replay(router).uncovered
    assert (set(cluster.requests), cluster.words[0]) == (set(TRAINS), "train")


def test_bad_lines_cost_only_themselves(router, cli):
    with router.settings.log.open("ab") as log:
        log.write(b'[1]\n{"request": "\xe5\xa4')
    status, found = cli("replay", "log.jsonl", "--json")
    assert (status, found["decisions"], len(found["problems"])) == (0, 9, 2)
    assert "Never chosen (1): invoices" in cli("replay", "log.jsonl")[1]


def test_with_no_log_the_error_says_how_to_keep_one(load):
    with pytest.raises(InputError, match="log: "):
        replay(load())
