"""What the index and the router need of an embedding model."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from skillsift.errors import ModelError

Floats = NDArray[np.float32]
Role = Literal["query", "document"]

_REMEMBERED = 8192  # request vectors: 12 MB at 384 dimensions


class Backend(Protocol):
    def __call__(self, texts: Sequence[str], role: Role) -> Floats:
        """One vector for each text, of any length."""


@dataclass(frozen=True)
class Landmarks:
    """Where things lie in one model's space, so that its cosines can be read like any other's."""

    unrelated: float  # the usual cosine of a request and a skill that has nothing to do with it
    related: float  # and of a request and its skill
    small_talk: Floats  # vectors of prompts that need no skill

    def similarity(self, cosines: Floats) -> Floats:
        """Cosines on a scale where about 0 is unrelated and about 1 is a good match."""
        return (cosines - self.unrelated) / max(self.related - self.unrelated, 1e-3)


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


class Encoder:
    """Turns text into unit vectors. Safe to share between threads."""

    def __init__(
        self, name: str, key: str, landmarks: Landmarks, queries: Backend, documents: Backend
    ) -> None:
        self.name = name
        self.key = key  # changes whenever the vectors would
        self.landmarks = landmarks
        self._queries, self._documents = queries, documents
        self._recent: OrderedDict[str, Floats] = OrderedDict()
        self._lock = threading.Lock()

    def documents(self, texts: Sequence[str]) -> Floats:
        return self._checked(self._documents(texts, "document"))

    def queries(self, texts: Sequence[str]) -> Floats:
        """Recent texts are remembered, so that trying an edit on many cases embeds none of them again."""
        found = {text: vector for text in texts if (vector := self._recent.get(text)) is not None}
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            fresh = dict(zip(missing, self._checked(self._queries(missing, "query")), strict=True))
            found |= fresh
            with self._lock:
                self._recent.update(fresh)
                while len(self._recent) > _REMEMBERED:
                    self._recent.popitem(last=False)
        return np.array([found[text] for text in texts], dtype=np.float32)

    def forget(self) -> None:
        with self._lock:
            self._recent.clear()

    def _checked(self, vectors: Floats) -> Floats:
        if (length := vectors.shape[1]) != (known := self.landmarks.small_talk.shape[1]):
            raise ModelError(
                f"The model '{self.name}' now gives vectors of length {length}, and no longer {known}",
                "If another model took its name, delete the `models` folder in the cache (SKILLSIFT_CACHE).",
            )
        return unit(vectors)
