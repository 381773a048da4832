"""How alike some texts are, in their words and in their meaning, and which words make them so."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from skillsift.encoding.encoder import Floats, unit
from skillsift.tuning.phrases import spellings

_UNSEEN_TEXTS = 20  # as if there were these too, so that rarity means something among a few
_BLOCK = 1 << 22  # comparisons at a time


class Likeness:
    """From about 0 for strangers to 1 for twins, whichever model made the vectors."""

    def __init__(
        self, texts: Sequence[str], vectors: Floats | None = None, usual: Floats | None = None
    ) -> None:
        """What the `usual` vectors have in common is the model's own bias, and is taken out."""
        self.spelled = [spellings(text) for text in texts]
        holders = Counter(term for spelled in self.spelled for term in spelled)
        size = len(texts) + _UNSEEN_TEXTS
        self.rarity = {term: math.log(size / (count + 0.5)) for term, count in holders.items()}
        self._rarest_first = [
            sorted(spelled, key=self.rarity.__getitem__, reverse=True) for spelled in self.spelled
        ]
        self._vectors = None if vectors is None or usual is None else unit(vectors - usual.mean(axis=0))

    def neighbours(self, count: int, least: float) -> Iterator[tuple[int, int, float]]:
        """For each text, up to `count` others that are at least so like it, and how like it they are."""
        for start, block in self._blocks():
            block[np.arange(len(block)), start + np.arange(len(block))] = 0
            for one, row in enumerate(block, start):
                near = (row >= least).nonzero()[0]
                for other in near[(-row[near]).argsort(kind="stable")[:count]].tolist():
                    yield one, other, float(row[other])

    def shared(self, one: int, other: int, count: int) -> tuple[str, ...]:
        """The rarest words that both texts have."""
        return self._words(one, self.spelled[other].__contains__, count)

    def apart(self, one: int, other: int, count: int) -> tuple[str, ...]:
        """The rarest words that only the first has."""
        return self._words(one, lambda term: term not in self.spelled[other], count)

    def _words(self, one: int, is_wanted: Callable[[str], bool], count: int) -> tuple[str, ...]:
        found = map(self.spelled[one].__getitem__, filter(is_wanted, self._rarest_first[one]))
        return tuple(dict.fromkeys(filter(None, found)))[:count]

    def _blocks(self) -> Iterator[tuple[int, Floats]]:
        from scipy.sparse import csr_array

        if not (size := len(self.spelled)):
            return
        column = {term: place for place, term in enumerate(self.rarity)}
        columns = np.array([column[term] for spelled in self.spelled for term in spelled], dtype=np.int64)
        rows = np.arange(size).repeat([len(spelled) for spelled in self.spelled])
        weights = np.array(list(self.rarity.values()))[columns]
        weights /= np.sqrt(np.bincount(rows, weights * weights))[rows]
        matrix = csr_array((weights.astype(np.float32), (rows, columns)), shape=(size, len(column)))
        turned, step = matrix.T.tocsr(), max(_BLOCK // size, 1)
        for start in range(0, size, step):
            block = (matrix[start : start + step] @ turned).toarray()
            if self._vectors is not None:
                block = (block + self._vectors[start : start + step] @ self._vectors.T) / 2
            yield start, block
