"""Finding candidates for a request, and measuring how each fits it.

A request is seen through views: the whole of it, then each clause where it has several.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from math import log
from typing import NamedTuple

import numpy as np

from skillsift.encoding.encoder import Encoder, Floats, unit
from skillsift.encoding.terms import is_english
from skillsift.index.documents import Kind
from skillsift.index.keywords import Channel
from skillsift.index.library import Library
from skillsift.index.rows import Rows
from skillsift.index.snapshot import Snapshot
from skillsift.index.vectors import VectorIndex
from skillsift.routing.access import Eligibility
from skillsift.routing.request import Request
from skillsift.routing.words import word_views

POOL = 16  # candidates that keywords find for the whole request, and as many again by vectors

_CLAUSE_POOL = 6
_STRONG = 0.55  # a keyword score below which keywords hardly ever decide a request
_NEAR = 0.1  # a boundary objects even when it is this much farther from the request than the best passage


class Signal(IntEnum):
    """Of one candidate in one view. More is better. docs/routing.md describes each."""

    KEYWORDS = 0
    HEADING = auto()
    BODY = auto()
    NAME = auto()
    TAGS = auto()
    RULED_OUT = auto()
    PHRASES = auto()
    SHARED = auto()
    LESSONS = auto()
    TAUGHT = auto()
    LANGUAGE = auto()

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
    FOREIGN = auto()  # neither it nor the library is in English; glosses make it English otherwise
    BASELINE = auto()  # how near it is to any text at all
    SMALL_TALK = auto()  # how near it is to a prompt that needs no skill
    GLOSSED = auto()  # the library is in English, and it is not


BY_KEYWORDS, BY_VECTORS = slice(Signal.CENTROID), slice(Signal.CENTROID, None)
_SHARES = slice(Signal.NAME, Signal.PHRASES)


class Signals(NamedTuple):
    rows: Rows  # the candidates, in order
    values: Floats  # [view, candidate, signal]
    traits: Floats  # [view, trait]
    vectors: Floats | None  # [view, dimension]
    model: str | None


class Gauge:
    """Measures one request. Keywords are looked up at once, and the encoder runs only if it is asked for."""

    def __init__(
        self,
        request: Request,
        snapshot: Snapshot,
        eligibility: Eligibility,
        pool: int,
        also: Iterable[int] = (),
    ) -> None:
        self._request, self._snapshot, self._eligibility, self._pool = request, snapshot, eligibility, pool
        self._words = words = word_views(request, snapshot)
        self._found = set(also)
        self._is_searched = len(eligibility.rows) > 2 * pool
        self.has_strong_keywords = False
        if self._is_searched:
            counts = [pool] + [_CLAUSE_POOL] * (len(words.weights) - 1)
            found, best = snapshot.keywords.search(words.query, words.weights, eligibility.filter, counts)
            self._found.update(found)
            self.has_strong_keywords = best > _STRONG * words.mass[0] ** 0.5
        if not self._is_searched or len(self._found) < pool:  # a ranking is always full
            self._found.update(eligibility.rows[: pool if self._is_searched else None].tolist())

    def by_keywords(self) -> Signals:
        return self._with_keywords(self._found, None, None)

    def by_all(self) -> Signals:
        if (dense := self._snapshot.vectors(english=self._request.english)) is None:
            return self.by_keywords()
        encoder, index = dense
        vectors, found = _vector_views(self._request, encoder), set(self._found)
        if self._is_searched:
            whole, *clauses = index.search(vectors, self._eligibility.filter, self._pool).tolist()
            found.update(whole, *(rows[:_CLAUSE_POOL] for rows in clauses))
        signals = self._with_keywords(found, vectors, encoder.name)
        _add_vectors(signals, vectors, encoder, index)
        return signals

    def _with_keywords(self, found: set[int], vectors: Floats | None, model: str | None) -> Signals:
        words, rows = self._words, np.array(sorted(found))
        held = self._snapshot.keywords.held(words.query, rows)  # [channel, term, row]
        # Scaled so that a long request scores more than a short one, but not in proportion.
        scaled, single = words.weights / np.sqrt(words.mass)[:, None], words.singles

        values = np.zeros((len(Signal), len(scaled), len(rows)), dtype=np.float32)
        values[: Signal.NAME] = scaled[:, :single] @ held[: Channel.NAME, :single]
        values[Signal.NAME] = words.presence[:, :single] @ held[Channel.NAME, :single]
        values[Signal.TAGS] = words.weights @ held[Channel.TAGS]
        values[Signal.RULED_OUT] = words.presence @ held[Channel.BOUNDARY]
        np.minimum(values[_SHARES], 1, out=values[_SHARES])
        values[Signal.RULED_OUT] *= -values[Signal.RULED_OUT]  # half of a "not for" says little
        values[Signal.PHRASES] = scaled[:, single:] @ held[Channel.HEADING, single:]
        values[Signal.SHARED] = (words.presence[:, :single] > 0.5) @ np.sign(held[Channel.ANYWHERE, :single])
        if (library := self._snapshot.library).lessons:
            values[Signal.LESSONS : Signal.CENTROID] = np.transpose(
                [_teaching(library, row, self._request.english) for row in rows.tolist()]
            )[:, None]

        traits = np.zeros((len(scaled), len(Trait)), dtype=np.float32)
        traits[:, Trait.COVERAGE] = words.weights[:, :single].sum(axis=1) / words.mass
        traits[:, Trait.LENGTH] = np.log(words.mass)
        traits[:, Trait.LIBRARY] = log(len(library))
        traits[:, Trait.FOREIGN] = not (self._request.english or library.english)
        traits[:, Trait.GLOSSED] = library.english and not self._request.english
        return Signals(rows, values.transpose(1, 2, 0), traits, vectors, model)


def embed_together(requests: Sequence[Request], snapshot: Snapshot) -> None:
    """In one call to each encoder, which remembers the vectors until `Gauge.by_all` asks for them."""
    for english in {request.english for request in requests}:
        if dense := snapshot.vectors(english=english):
            dense[0].queries([gist for each in requests if each.english == english for gist in each.gists])


def _teaching(library: Library, row: int, english: bool) -> tuple[float, float, float]:
    """Often being needed speaks for a skill.

    But lessons resemble any request more than a description does, above all if only they share its language.
    """
    lessons = library.lessons.get(row, ())
    by_language = not english and library.records[row].english and not all(map(is_english, lessons))
    return log(1 + len(lessons)), -bool(lessons), -by_language


def _vector_views(request: Request, encoder: Encoder) -> Floats:
    """The whole is a blend of its clauses, which needs no further pass and cuts nothing off."""
    vectors = encoder.queries(request.gists)
    if len(vectors) == 1:
        return vectors
    shares = np.array([len(clause) for clause in request.clauses], dtype=np.float32) ** 0.7
    return np.concatenate([unit(shares @ vectors)[None], vectors])


def _add_vectors(signals: Signals, vectors: Floats, encoder: Encoder, index: VectorIndex) -> None:
    rows, values, traits = signals.rows, signals.values, signals.traits
    similarity = encoder.landmarks.similarity
    by_kind = similarity(index.cosines(vectors, rows))
    best = by_kind[..., : Kind.BOUNDARY].max(axis=2)
    values[..., Signal.CENTROID] = similarity(vectors @ index.centroids.take(rows, axis=0).T)
    values[..., Signal.SUMMARY] = by_kind[..., Kind.SUMMARY]
    values[..., Signal.PASSAGE] = best
    values[..., Signal.BREADTH] = -index.breadth[rows]
    values[..., Signal.OBJECTION] = np.minimum(best - _NEAR - by_kind[..., Kind.BOUNDARY], 0)
    idle = similarity(vectors @ encoder.landmarks.small_talk.T)
    traits[:, Trait.BASELINE] = idle.sum(axis=1) / idle.shape[1]
    traits[:, Trait.SMALL_TALK] = idle.max(axis=1)
