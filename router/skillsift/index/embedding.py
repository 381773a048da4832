"""Building the vector index. Only new passages are embedded, and an interrupted build resumes."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from skillsift.encoding.encoder import Encoder, Floats, unit
from skillsift.encoding.models import ENGLISH
from skillsift.encoding.terms import is_english
from skillsift.index.documents import Kind
from skillsift.index.library import Library
from skillsift.index.rows import Rows, find, spans
from skillsift.index.store import Arrays, Store
from skillsift.index.vectors import VectorIndex
from skillsift.progress import working

CHECKPOINT = 2048  # passages: a few seconds of work
_STEP = 256
_PASSAGE_ARRAYS = ("hashes", "codes", "scales")


def passage_hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"))


def open_vectors(
    library: Library, encoder: Encoder, known: VectorIndex | None, store: Store, progress: bool
) -> VectorIndex:
    """The library's vectors by this encoder, reusing whatever `known` or the store has."""
    part, keys = f"vectors-{encoder.key}", library.keys()
    if known and np.array_equal(known.arrays["keys"], keys):
        return known
    arrays = store.load(part) if known is None else known.arrays
    if arrays is None or not np.array_equal(arrays["keys"], keys):
        with store.locked(part):
            if known is None:
                arrays = store.load(part)  # another process may have built it meanwhile
            if arrays is None or not np.array_equal(arrays["keys"], keys):
                arrays = _update(arrays or _empty(encoder), library, keys, encoder, store, progress)
                store.save(part, arrays)
                if not store.failure:
                    store.remove(f"{part}.")
    return VectorIndex(arrays)


def _empty(encoder: Encoder) -> Arrays:
    nothing = np.zeros((0, encoder.landmarks.small_talk.shape[1]), dtype=np.float32)
    sizes = np.zeros((0, len(Kind)), dtype=np.int64)
    return {"keys": np.zeros(0, dtype=np.uint64), "sizes": sizes, "centroids": nothing, **_coded([], nothing)}


def _update(
    old: Arrays, library: Library, keys: NDArray[np.uint64], encoder: Encoder, store: Store, progress: bool
) -> Arrays:
    before = find(keys, old["keys"])
    kept, changed = (before >= 0).nonzero()[0], (before < 0).nonzero()[0]
    sizes = np.zeros((len(keys), len(Kind)), dtype=np.int64)
    sizes[kept] = old["sizes"][before[kept]]
    texts = []
    for row in changed.tolist():
        for kind, text in library.document(row).passages():
            # To the English model, a Chinese tag or example is only noise.
            if kind == Kind.SUMMARY or encoder.name != ENGLISH or is_english(text):
                sizes[row, kind] += 1
                texts.append(text)

    hashes = np.array([passage_hash(text) for text in texts], dtype=np.uint64)
    pool = _embed_missing(old, texts, hashes, encoder, store, progress)
    totals = sizes.sum(axis=1)
    starts, old_starts = _starts(totals), _starts(old["sizes"].sum(axis=1))
    # Each passage's place in the pool, which begins with the old ones.
    places = np.zeros(totals.sum(), dtype=np.int64)
    places[spans(starts[kept], totals[kept])] = spans(old_starts[before[kept]], totals[kept])
    places[spans(starts[changed], totals[changed])] = find(hashes, pool["hashes"])
    new = {name: pool[name].take(places, axis=0) for name in _PASSAGE_ARRAYS}

    centroids = np.zeros((len(keys), old["centroids"].shape[1]), dtype=np.float32)
    centroids[kept] = old["centroids"][before[kept]]
    for row in changed.tolist():
        own = slice(starts[row], starts[row] + sizes[row, : Kind.BOUNDARY].sum())
        centroids[row] = unit(new["scales"][own] @ new["codes"][own])
    return {"keys": keys, "sizes": sizes, "centroids": centroids, **new}


def _embed_missing(
    old: Arrays,
    texts: Sequence[str],
    hashes: NDArray[np.uint64],
    encoder: Encoder,
    store: Store,
    progress: bool,
) -> Arrays:
    """The old passages, those that an interrupted build left, and the rest, newly embedded."""
    prefix = f"vectors-{encoder.key}."
    pools = [old, *filter(None, map(store.load, store.parts(prefix)))]
    absent = find(hashes, np.concatenate([pool["hashes"] for pool in pools])) < 0
    missing = list(dict.fromkeys(texts[place] for place in absent.nonzero()[0].tolist()))
    with working(progress, "Embedding passages", len(missing)) as advance:
        for batch in batched(missing, CHECKPOINT, strict=False):
            vectors = []
            for step in batched(batch, _STEP, strict=False):
                vectors.append(encoder.documents(step))
                advance(len(step))
            pools.append(_coded(batch, np.concatenate(vectors)))
            if len(batch) == CHECKPOINT:
                store.save(f"{prefix}{passage_hash(batch[0]):016x}", pools[-1])
    return {name: np.concatenate([pool[name] for pool in pools]) for name in _PASSAGE_ARRAYS}


def _coded(texts: Sequence[str], vectors: Floats) -> Arrays:
    """A byte for each dimension, and a scale for each vector."""
    scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
    hashes = np.array([passage_hash(text) for text in texts], dtype=np.uint64)
    return {"hashes": hashes, "codes": np.rint(vectors / scales[:, None]).astype(np.int8), "scales": scales}


def _starts(totals: Rows) -> Rows:
    return np.asarray(totals.cumsum() - totals)
