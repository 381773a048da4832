"""Finding candidates for a request, and measuring how each fits it.

A request is seen through views: the whole of it, then each clause where it has several.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from skillsift.encoding.encoder import Encoder, Floats, unit
from skillsift.index.documents import Kind
from skillsift.index.keywords import Channel
from skillsift.index.rows import Rows
from skillsift.index.snapshot import Snapshot
from skillsift.index.vectors import VectorIndex
from skillsift.routing.access import Eligibility
from skillsift.routing.request import Request
from skillsift.routing.words import Words, word_views

POOL = 16  # candidates that keywords find for the whole request, and as many again by vectors

_CLAUSE_POOL = 6
_NEAR = 0.1  # a boundary objects even when it is this much farther from the request than the best passage


class Signal(IntEnum):
    """Of one candidate in one view. More is better. docs/routing.md describes each."""

    KEYWORDS = 0
    HEADING = auto()
    BODY = auto()
    NAME = auto()
    TAGS = auto()
    PHRASES = auto()
    RULED_OUT = auto()

    CENTROID = auto()
    SUMMARY = auto()
    PASSAGE = auto()
    BREADTH = auto()
    OBJECTION = auto()


class Trait(IntEnum):
    """Of one view."""

    COVERAGE = 0  # the share of its words that the library knows
    LENGTH = auto()
    LIBRARY = auto()  # its size
    FOREIGN = auto()  # not in English
    BASELINE = auto()  # how near it is to any text at all
    SMALL_TALK = auto()  # how near it is to a prompt that needs no skill


BY_KEYWORDS, BY_VECTORS = slice(Signal.CENTROID), slice(Signal.CENTROID, None)


class Signals(NamedTuple):
    rows: Rows  # the candidates, in order
    values: Floats  # [view, candidate, signal]
    traits: Floats  # [view, trait]
    vectors: Floats | None  # [view, dimension]
    model: str | None


def measure(
    request: Request, snapshot: Snapshot, eligibility: Eligibility, pool: int = POOL, also: Sequence[int] = ()
) -> Signals:
    dense = snapshot.vectors(english=request.english)
    vectors = _vector_views(request, dense[0]) if dense else None
    words = word_views(request, snapshot)

    found = [np.array(also, dtype=np.int64)]
    if len(eligibility.rows) <= 2 * pool:
        found.append(eligibility.rows)
    else:
        counts = [pool] + [_CLAUSE_POOL] * (len(words.weights) - 1)
        found += snapshot.keywords.search(words.query, words.weights, eligibility.filter, counts)
        if dense and vectors is not None:
            nearest = dense[1].search(vectors, eligibility.filter, pool)
            found += [nearest[0], nearest[1:, :_CLAUSE_POOL].ravel()]
        else:
            found.append(eligibility.rows[:pool])  # so that a ranking is always full
    rows = np.array(sorted(set(np.concatenate(found).tolist())))

    values = np.zeros((len(words.weights), len(rows), len(Signal)), dtype=np.float32)
    traits = np.zeros((len(words.weights), len(Trait)), dtype=np.float32)
    traits[:, Trait.LIBRARY], traits[:, Trait.FOREIGN] = np.log(len(snapshot.library)), not request.english
    _by_keywords(words, snapshot, rows, values, traits)
    if dense and vectors is not None:
        _by_vectors(vectors, *dense, rows, values, traits)
    return Signals(rows, values, traits, vectors, dense[0].name if dense else None)


def _vector_views(request: Request, encoder: Encoder) -> Floats:
    """The whole is a blend of its clauses, which needs no further pass and cuts nothing off."""
    vectors = encoder.queries(request.clauses)
    if len(vectors) == 1:
        return vectors
    shares = np.array([len(clause) for clause in request.clauses], dtype=np.float32) ** 0.7
    return np.concatenate([unit(shares @ vectors)[None], vectors])


def _by_keywords(words: Words, snapshot: Snapshot, rows: Rows, values: Floats, traits: Floats) -> None:
    held = snapshot.keywords.held(words.query, rows)
    single, phrases = slice(words.singles), slice(words.singles, None)
    # Scaled so that a long request scores more than a short one, but not in proportion.
    weights = words.weights / np.sqrt(words.mass)[:, None]
    sums = np.tensordot(weights[:, single], held[single], 1)
    values[..., : Signal.NAME] = sums[..., : Channel.NAME]
    values[..., Signal.NAME] = np.minimum(words.presence[:, single] @ held[single, :, Channel.NAME], 1)
    values[..., Signal.TAGS] = np.minimum(words.weights @ held[..., Channel.TAGS], 1)
    values[..., Signal.PHRASES] = weights[:, phrases] @ held[phrases, :, Channel.HEADING]
    values[..., Signal.RULED_OUT] = -(np.minimum(words.presence @ held[..., Channel.BOUNDARY], 1) ** 2)
    traits[:, Trait.COVERAGE] = words.weights[:, single].sum(axis=1) / words.mass
    traits[:, Trait.LENGTH] = np.log(words.mass)


def _by_vectors(
    vectors: Floats, encoder: Encoder, index: VectorIndex, rows: Rows, values: Floats, traits: Floats
) -> None:
    similarity = encoder.landmarks.similarity
    by_kind = similarity(index.cosines(vectors, rows))
    best = by_kind[..., : Kind.BOUNDARY].max(axis=2)
    values[..., Signal.CENTROID] = similarity(vectors @ index.centroids[rows].T)
    values[..., Signal.SUMMARY] = by_kind[..., Kind.SUMMARY]
    values[..., Signal.PASSAGE] = best
    values[..., Signal.BREADTH] = -index.breadth[rows]
    values[..., Signal.OBJECTION] = np.minimum(best - _NEAR - by_kind[..., Kind.BOUNDARY], 0)
    traits[:, Trait.BASELINE] = similarity((vectors @ encoder.landmarks.small_talk.T).mean(axis=1))
    traits[:, Trait.SMALL_TALK] = similarity((vectors @ encoder.landmarks.small_talk.T).max(axis=1))
