"""The vector index: FAISS over one centroid for each skill, and every passage's vector for the candidates."""

from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from skillsift.encoding.encoder import Floats
from skillsift.index.documents import Kind
from skillsift.index.rows import Mask, Rows, spans
from skillsift.index.store import Arrays

NO_PASSAGE = -1.0
EXACT_UP_TO = 5000  # skills; beyond this, a search of one bit a dimension finds a shortlist


class VectorIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.centroids: Floats = arrays["centroids"]
        self._sizes = arrays["sizes"]  # [row, kind]: the number of passages
        self._totals = self._sizes.sum(axis=1)
        self.breadth: Floats = np.log(self._sizes[:, : Kind.BOUNDARY].sum(axis=1), dtype=np.float32)
        self._starts = self._totals.cumsum() - self._totals

    def search(self, vectors: Floats, eligible: Mask | None, count: int) -> Rows:
        """The eligible skills nearest to each vector. There must be `count` of them."""
        import faiss

        choice = None
        if eligible is not None:
            bits = np.packbits(eligible, bitorder="little")
            choice = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        faiss.omp_set_num_threads(1)  # for this thread only; waking a pool takes longer than the search
        if isinstance(self._faiss, faiss.IndexFlat):
            return np.asarray(self._faiss.search(vectors, count, params=choice)[1])
        spare = isqrt(len(self.centroids)) // 5  # a longer shortlist where more skills crowd together
        shortlists = self._faiss.search(vectors, count * spare, params=choice)[1]
        nearest = []
        for vector, padded in zip(vectors, shortlists, strict=True):
            rows = padded[padded >= 0]
            nearest.append(rows[(self.centroids.take(rows, axis=0) @ -vector).argsort()[:count]])
        return np.array(nearest)

    def cosines(self, vectors: Floats, rows: Rows) -> Floats:
        """Each vector's best cosine with each kind of passage of each skill: [vector, row, kind]."""
        sizes = self._sizes[rows].ravel()
        present = sizes.nonzero()[0]
        best = np.full((len(vectors), len(sizes)), NO_PASSAGE, dtype=np.float32)
        cosines = self._passage_cosines(vectors, spans(self._starts[rows], self._totals[rows]))
        best[:, present] = np.maximum.reduceat(cosines, (sizes.cumsum() - sizes)[present], axis=1)
        return best.reshape(len(vectors), len(rows), len(Kind))

    def best_passage(self, vectors: Floats, row: int) -> int:
        """The hash of the passage that speaks most for this skill."""
        places = self._starts[row] + np.arange(self._sizes[row, : Kind.BOUNDARY].sum())
        return int(self.arrays["hashes"][places[self._passage_cosines(vectors, places).max(axis=0).argmax()]])

    def _passage_cosines(self, vectors: Floats, places: Rows) -> Floats:
        codes = self.arrays["codes"].take(places, axis=0).astype(np.float32)
        return np.asarray(vectors @ codes.T * self.arrays["scales"][places])

    @cached_property
    def _faiss(self) -> Any:
        import faiss

        size, dimensions = self.centroids.shape
        kind = "Flat" if size <= EXACT_UP_TO else "RaBitQfs"
        index = faiss.index_factory(dimensions, kind, faiss.METRIC_INNER_PRODUCT)
        index.train(self.centroids)
        index.add(self.centroids)
        return index
