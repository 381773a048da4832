"""The ways round the encoder and the exact search, which only larger libraries take."""

import itertools

import numpy as np
import pytest

from skillsift import Router, Skill
from skillsift.encoding.encoder import Encoder, unit
from skillsift.index import vectors

ACTIONS = [
    "export",
    "delete",
    "archive",
    "approve",
    "translate",
    "print",
    "rename",
    "encrypt",
    "share",
    "audit",
]
THINGS = "invoice contract photo recipe playlist ticket payslip itinerary diagram podcast spreadsheet".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def router():
    pairs = itertools.product(ACTIONS, THINGS)
    return Router.load([Skill(name=f"{a}-{t}", description=f"{a.title()} one {t}.") for a, t in pairs])


@pytest.fixture
def embedded(monkeypatch):
    texts, queries = [], Encoder.queries
    monkeypatch.setattr(Encoder, "queries", lambda self, asked: texts.extend(asked) or queries(self, asked))
    return texts


def test_plain_keywords_decide_without_the_encoder_and_evidence_is_still_whole(router, embedded):
    selection = router.route("encrypt payslip")
    assert (selection.names[0], embedded) == ("encrypt-payslip", [])
    assert "payslip" in selection[0].evidence.passage
    assert selection[0].evidence.scores["centroid"] > 1


def test_a_paraphrase_goes_to_the_encoder(router, embedded):
    assert router.rank("get rid of that picture").names[0] == "delete-photo"
    assert embedded


def test_the_approximate_search_finds_the_nearest_among_the_eligible(monkeypatch):
    chance = np.random.default_rng(0)
    centroids = unit(chance.normal(size=(3000, 12)) @ chance.normal(size=(12, 128)))
    arrays = {"centroids": centroids, "sizes": np.ones((3000, 4), dtype=np.int64)}
    asked, eligible = centroids[:20], np.arange(3000) % 2 == 1

    exact = vectors.VectorIndex(arrays).search(asked, eligible, 16)
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 100)
    approximate = vectors.VectorIndex(arrays).search(asked, eligible, 16)

    assert eligible[approximate].all()
    assert (approximate[:, :5] == exact[:, :5]).mean() >= 0.99
