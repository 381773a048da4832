"""The keyword index: BM25F over sorted postings.

A posting is one 64-bit number, a term's hash above a skill's row. So there is no vocabulary to load or keep
in step, and one binary search finds a term, or a term in a skill.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from skillsift.encoding.encoder import Floats
from skillsift.encoding.terms import count_terms, phrases, terms
from skillsift.index.documents import Fields
from skillsift.index.glossary import Glossary
from skillsift.index.library import Library
from skillsift.index.rows import Mask, Rows, find, spans
from skillsift.index.store import Arrays, Store
from skillsift.progress import working

_PART = "keywords"
_ROW = np.uint64((1 << 24) - 1)
_TERM = (1 << 64) - (1 << 24)

_COLUMNS = Fields._fields  # a posting has a count for each
_NAME, _TAGS, _BOUNDARIES = map(_COLUMNS.index, ("name", "tags", "boundaries"))

_LENGTH_EFFECT = 0.75
_SATURATION = 2.0
_SURE_GLOSS = 0.4
_WHOLE = 255
_ALTERNATIVES = re.compile(r"\n| or |[或和、]")
_UNSEEN_SKILLS = 20  # as if the library held these too, so that rarity means something in a library of one
_SEARCHED_POSTINGS = 12_000  # the commonest terms beyond this help to rank candidates, but not to find them


class Channel(IntEnum):
    """A way for a skill to hold a term."""

    ANYWHERE = 0
    HEADING = auto()  # all but the body
    BODY = auto()
    NAME = auto()  # as a share of the name
    TAGS = auto()
    BOUNDARY = auto()  # as a share of one thing that the skill is not for


_BLENDS = np.array(  # [channel, column], for the channels that BM25 scores
    [[3, 3, 3, 2, 1, 0, 2], [3, 3, 3, 2, 0, 0, 2], [0, 0, 0, 0, 1, 0, 0]],
    dtype=np.float32,
)


class Query(NamedTuple):
    """A request's distinct terms, looked up."""

    hashes: NDArray[np.uint64]
    starts: Rows
    skills: Rows  # how many hold the term
    rarity: Floats  # inverse document frequency, from 0 to 1

    def only(self, places: Rows) -> Query:
        return Query(self.hashes[places], self.starts[places], self.skills[places], self.rarity[places])


class KeywordIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._postings, self._counts, self._impacts = arrays["postings"], arrays["counts"], arrays["impacts"]
        lengths = arrays["lengths"]
        self._scales, self._name_lengths = _scales(lengths), np.maximum(lengths[:, _NAME], 1)
        size, holders = len(lengths) + _UNSEEN_SKILLS, np.arange(len(lengths) + 1)
        self._rarity = (np.log(size / (holders + 0.5)) / np.log(2 * size)).astype(np.float32)

    def look_up(self, terms: Sequence[str]) -> Query:
        hashes = np.array([_hash(term) for term in terms], dtype=np.uint64)
        starts = self._postings.searchsorted(hashes)
        skills = self._postings.searchsorted(hashes | _ROW) - starts
        return Query(hashes, starts, skills, self._rarity[skills])

    def search(
        self, query: Query, weights: Floats, eligible: Mask | None, counts: Sequence[int]
    ) -> tuple[list[int], float]:
        """For each row of term weights, its count of the best skills; and the first row's best score."""
        rarest = query.skills.argsort(kind="stable")
        chosen = rarest[: max(query.skills[rarest].cumsum().searchsorted(_SEARCHED_POSTINGS), 1)]
        lengths = query.skills[chosen]
        places = spans(query.starts[chosen], lengths)
        rows, impacts = (self._postings[places] & _ROW).view(np.int64), self._impacts[places]
        if eligible is not None:
            impacts = impacts * eligible[rows]
        found: list[int] = []
        best = 0.0
        for weight, count in zip(weights[:, chosen], counts, strict=True):
            scores = np.bincount(rows, impacts * weight.repeat(lengths))
            best = best or scores.max(initial=0) / _WHOLE
            holders = (scores > 0).nonzero()[0]
            if len(holders) > count:
                holders = holders[scores[holders].argpartition(-count)[-count:]]
            found += holders.tolist()
        return found, best

    def held(self, query: Query, rows: Rows) -> Floats:
        """How strongly each skill holds each term, from 0 to 1: [channel, term, row]."""
        wanted = query.hashes[:, None] | rows.view(np.uint64)
        places = self._postings.searchsorted(wanted)  # the last posting is a sentinel, above all others
        counts = self._counts.take(np.where(self._postings[places] == wanted, places, -1), axis=0)
        counts = counts.astype(np.float32)
        held = np.empty((len(Channel), *wanted.shape), dtype=np.float32)
        frequencies = _BLENDS @ (counts * self._scales.take(rows, axis=0)).reshape(-1, len(_COLUMNS)).T
        held[: Channel.NAME] = saturate(frequencies).reshape(len(_BLENDS), *wanted.shape)
        held[Channel.NAME] = counts[..., _NAME] / self._name_lengths[rows]
        held[Channel.TAGS] = counts[..., _TAGS] > 0
        held[Channel.BOUNDARY] = counts[..., _BOUNDARIES] / _WHOLE
        return held


def saturate(frequency: Floats) -> Floats:
    return frequency / (frequency + _SATURATION)


def open_keywords(
    library: Library, glossary: Glossary, known: KeywordIndex | None, store: Store, progress: bool
) -> KeywordIndex:
    """The library's index, reusing whatever `known` or the store has."""
    keys = library.keys()
    arrays = known.arrays if known else store.load(_PART)
    if arrays and np.array_equal(arrays["keys"], keys):
        return known or KeywordIndex(arrays)
    with store.locked(_PART):
        arrays = _update(arrays or _counted(library, glossary, [], False), library, glossary, keys, progress)
        store.save(_PART, arrays)
    return KeywordIndex(arrays)


def _update(
    old: Arrays, library: Library, glossary: Glossary, keys: NDArray[np.uint64], progress: bool
) -> Arrays:
    moved = find(old["keys"], keys)  # each old row's new place
    moved[find(keys, old["keys"])[moved] != np.arange(len(moved))] = -1  # twins in content would share one
    changed = np.setdiff1d(np.arange(len(keys)), moved)
    new = _counted(library, glossary, changed.tolist(), progress)

    rows = moved[(old["postings"][:-1] & _ROW).view(np.int64)]
    kept = (rows >= 0).nonzero()[0]
    carried = (old["postings"][kept] & ~_ROW) | rows[kept].view(np.uint64)
    postings = np.concatenate([carried, new["postings"]])
    order = postings.argsort(kind="stable")  # nearly sorted already, which a stable sort exploits
    lengths = np.zeros((len(keys), len(_COLUMNS)), dtype=np.float32)
    lengths[moved[moved >= 0]], lengths[changed] = old["lengths"][moved >= 0], new["lengths"]
    places = np.concatenate([kept, len(old["postings"]) + np.arange(len(new["postings"]))])[order]
    merged = {
        name: np.concatenate([old[name], new[name]]).take(places, axis=0) for name in ("counts", "impacts")
    }
    return {"keys": keys, "postings": postings[order], "lengths": lengths, **merged}


def _counted(library: Library, glossary: Glossary, rows: Sequence[int], progress: bool) -> Arrays:
    """The postings of some rows, in order, and the sentinel."""
    postings = [np.array([~np.uint64(0)])]
    counts, impacts = [np.zeros((1, len(_COLUMNS)), dtype=np.uint8)], [np.zeros(1, dtype=np.uint8)]
    lengths = np.zeros((len(rows), len(_COLUMNS)), dtype=np.float32)
    with working(progress, "Counting keywords", len(rows)) as advance:
        for place, row in enumerate(rows):
            hashes, table, lengths[place] = _count(library.document(row).fields(), glossary)
            postings.append(hashes | np.uint64(row))
            counts.append(np.minimum(table, 255).astype(np.uint8))
            # Finding candidates uses a score that depends on no other skill, so it never needs updating.
            impacts.append(
                (
                    _WHOLE * saturate(table @ (_BLENDS[Channel.ANYWHERE] / (0.5 + lengths[place] / 400)))
                ).astype(np.uint8)
            )
            advance(1)
    joined = np.concatenate(postings)
    order = joined.argsort()
    return {
        "keys": np.zeros(0, dtype=np.uint64),
        "postings": joined[order],
        "counts": np.concatenate(counts).take(order, axis=0),
        "impacts": np.concatenate(impacts)[order],
        "lengths": lengths,
    }


def _count(fields: Fields, glossary: Glossary) -> tuple[NDArray[np.uint64], Floats, list[int]]:
    """A skill's terms and phrases, how often each is in each column, and the columns' lengths."""
    heading = [terms(text) for text in (fields.name, fields.description, fields.tags, fields.examples)]
    glosses = _sure_glosses(fields.glossed, glossary)
    ruled_out = _ruled_out(fields.boundaries, set(chain(glosses, *heading)), glossary)
    columns = [*map(Counter, heading), count_terms(fields.detail), ruled_out, Counter(glosses)]
    lengths = [counts.total() for counts in columns]
    for counts, listed in zip(columns, heading, strict=False):  # a body's phrases would add only size
        counts.update(phrases(listed))
    table: defaultdict[str, list[int]] = defaultdict(lambda: [0] * len(_COLUMNS))
    for column, counts in enumerate(columns):
        for term, times in counts.items():
            table[term][column] = times
    hashes = np.array([_hash(term) for term in table], dtype=np.uint64)
    return hashes, np.array(list(table.values()), dtype=np.float32).reshape(-1, len(_COLUMNS)), lengths


def _ruled_out(boundaries: str, own: set[str], glossary: Glossary) -> Counter[str]:
    """What sets each boundary apart from the skill itself: of "scanned PDFs", it may be "scanned" alone."""
    shares: Counter[str] = Counter()
    for line in _ALTERNATIVES.split(boundaries):
        for telling in (set(terms(line)) - own, set(_sure_glosses(line, glossary)) - own):
            shares |= Counter({term: round(_WHOLE / len(telling) ** 0.9) for term in telling})
    return shares


def _sure_glosses(text: str, glossary: Glossary) -> list[str]:
    return [term for term, weight in glossary.glosses(text).items() if weight >= _SURE_GLOSS]


def _hash(term: str) -> int:
    return xxh3_64_intdigest(term.encode()) & _TERM


def _scales(lengths: Floats) -> Floats:
    usual = np.maximum(lengths.sum(axis=0) / np.maximum((lengths > 0).sum(axis=0), 1), 1)
    return np.asarray(1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / usual), dtype=np.float32)
