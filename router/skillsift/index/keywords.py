"""The keyword index: BM25F over sorted postings.

A posting is one 64-bit number, a term's hash above a skill's row. So there is no vocabulary to load or keep in step, and
one binary search finds a term, or a term in a skill.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from skillsift.encoding.encoder import Floats
from skillsift.encoding.terms import count_terms
from skillsift.index.documents import Fields
from skillsift.index.library import Library
from skillsift.index.rows import Mask, Rows, find, spans
from skillsift.index.store import Arrays, Store
from skillsift.progress import working

_PART = "keywords"
_ROW = np.uint64((1 << 24) - 1)
_TERM = (1 << 64) - (1 << 24)
_FIELDS = len(Fields._fields)

_WEIGHTS = np.array([3, 3, 3, 2, 1, 0], dtype=np.float32)  # in the order of Fields
_LENGTH_EFFECT = 0.75
_SATURATION = 1.5
_UNSEEN_SKILLS = 20  # as if the library held these too, so that rarity means something in a library of one
_SEARCHED_POSTINGS = 12_000  # the commonest terms beyond this help to rank candidates, but not to find them


class Query(NamedTuple):
    """A request's distinct terms, looked up."""

    hashes: NDArray[np.uint64]
    starts: Rows
    skills: Rows  # how many hold the term
    rarity: Floats  # inverse document frequency, from 0 to 1


class KeywordIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._postings, self._counts, self._impacts = arrays["postings"], arrays["counts"], arrays["impacts"]
        self.lengths = arrays["lengths"]
        self._scales = _scales(self.lengths)
        size = len(self.lengths) + _UNSEEN_SKILLS
        self._rarity = (np.log(size / (np.arange(len(self.lengths) + 1) + 0.5)) / np.log(2 * size)).astype(
            np.float32
        )

    def look_up(self, terms: Sequence[str]) -> Query:
        hashes = np.array([_hash(term) for term in terms], dtype=np.uint64)
        starts = self._postings.searchsorted(hashes)
        skills = self._postings.searchsorted(hashes | _ROW) - starts
        return Query(hashes, starts, skills, self._rarity[skills])

    def search(self, query: Query, weights: Floats, eligible: Mask | None, count: int) -> list[Rows]:
        """For each row of term weights, the best `count` skills that hold any of those terms."""
        rarest = query.skills.argsort(kind="stable")
        chosen = rarest[
            : max(
                query.skills[rarest].cumsum().searchsorted(_SEARCHED_POSTINGS), (query.skills == 0).sum() + 1
            )
        ]
        lengths = query.skills[chosen]
        places = spans(query.starts[chosen], lengths)
        rows, impacts = (self._postings[places] & _ROW).view(np.int64), self._impacts[places]
        if eligible is not None:
            impacts = impacts * eligible[rows]
        found = []
        for weight in weights[:, chosen]:
            scores = np.bincount(rows, impacts * weight.repeat(lengths))
            holders = (scores > 0).nonzero()[0]
            found.append(
                holders[scores[holders].argpartition(-count)[-count:]] if len(holders) > count else holders
            )
        return found

    def counts(self, query: Query, rows: Rows) -> NDArray[np.uint8]:
        """How often each term is in each field of each skill: [term, row, field]."""
        wanted = query.hashes[:, None] | rows.view(np.uint64)
        places = self._postings.searchsorted(wanted)  # the last posting is a sentinel, above all others
        counts: NDArray[np.uint8] = self._counts.take(
            np.where(self._postings[places] == wanted, places, -1), axis=0
        )
        return counts

    def frequencies(self, counts: NDArray[np.uint8], rows: Rows) -> Floats:
        """Counts weighted by field and evened out for each skill's length."""
        return np.asarray(counts * self._scales[rows])


def saturate(frequency: Floats) -> Floats:
    return frequency / (frequency + _SATURATION)


def open_keywords(library: Library, known: KeywordIndex | None, store: Store, progress: bool) -> KeywordIndex:
    """The library's index, reusing whatever `known` or the store has."""
    keys = library.keys()
    arrays = known.arrays if known else store.load(_PART)
    if arrays and np.array_equal(arrays["keys"], keys):
        return known or KeywordIndex(arrays)
    with store.locked(_PART):
        arrays = _update(arrays or _counted(library, [], False), library, keys, progress)
        store.save(_PART, arrays)
    return KeywordIndex(arrays)


def _update(old: Arrays, library: Library, keys: NDArray[np.uint64], progress: bool) -> Arrays:
    moved = find(old["keys"], keys)  # each old row's new place
    moved[find(keys, old["keys"])[moved] != np.arange(len(moved))] = -1  # twins in content would share one
    changed = np.setdiff1d(np.arange(len(keys)), moved)
    new = _counted(library, changed.tolist(), progress)

    rows = moved[(old["postings"][:-1] & _ROW).view(np.int64)]
    kept = (rows >= 0).nonzero()[0]
    carried = (old["postings"][kept] & ~_ROW) | rows[kept].view(np.uint64)
    postings = np.concatenate([carried, new["postings"]])
    order = postings.argsort(kind="stable")  # nearly sorted already, which a stable sort exploits
    lengths = np.zeros((len(keys), _FIELDS), dtype=np.float32)
    lengths[moved[moved >= 0]], lengths[changed] = old["lengths"][moved >= 0], new["lengths"]
    places = np.concatenate([kept, len(old["postings"]) + np.arange(len(new["postings"]))])[order]
    merged = {
        name: np.concatenate([old[name], new[name]]).take(places, axis=0) for name in ("counts", "impacts")
    }
    return {"keys": keys, "postings": postings[order], "lengths": lengths, **merged}


def _counted(library: Library, rows: Sequence[int], progress: bool) -> Arrays:
    """The postings of some rows, in order, and the sentinel."""
    postings = [np.array([~np.uint64(0)])]
    counts, impacts = [np.zeros((1, _FIELDS), dtype=np.uint8)], [np.zeros(1, dtype=np.uint8)]
    lengths = np.zeros((len(rows), _FIELDS), dtype=np.float32)
    with working(progress, "Counting keywords", len(rows)) as advance:
        for place, row in enumerate(rows):
            hashes, table = _count(library.document(row).fields())
            lengths[place] = table.sum(axis=0)
            postings.append(hashes | np.uint64(row))
            counts.append(np.minimum(table, 255).astype(np.uint8))
            # Finding candidates uses a score that depends on no other skill, so it never needs updating.
            impacts.append(
                (255 * saturate(table @ (_WEIGHTS / (0.5 + lengths[place] / 400)))).astype(np.uint8)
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


def _count(fields: Fields) -> tuple[NDArray[np.uint64], Floats]:
    table: defaultdict[str, list[int]] = defaultdict(lambda: [0] * _FIELDS)
    for column, text in enumerate(fields):
        for term, times in count_terms(text).items():
            table[term][column] = times
    hashes = np.array([_hash(term) for term in table], dtype=np.uint64)
    return hashes, np.array(list(table.values()), dtype=np.float32).reshape(-1, _FIELDS)


def _hash(term: str) -> int:
    return xxh3_64_intdigest(term.encode()) & _TERM


def _scales(lengths: Floats) -> Floats:
    usual = np.maximum(lengths.sum(axis=0) / np.maximum((lengths > 0).sum(axis=0), 1), 1)
    return np.asarray(_WEIGHTS / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / usual), dtype=np.float32)
