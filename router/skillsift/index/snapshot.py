"""One state of a library, with its indexes."""

import threading
from collections import defaultdict

from skillsift.encoding.encoder import Encoder
from skillsift.encoding.models import model_for, open_encoder
from skillsift.index.embedding import open_vectors
from skillsift.index.glossary import open_glossary
from skillsift.index.keywords import KeywordIndex, open_keywords
from skillsift.index.library import Library
from skillsift.index.store import Store
from skillsift.index.vectors import VectorIndex
from skillsift.settings import Settings


class Snapshot:
    """Its answers never change. A model's vectors are built when that model is first needed."""

    def __init__(
        self,
        library: Library,
        settings: Settings,
        store: Store,
        progress: bool,
        before: Snapshot | None = None,
    ) -> None:
        self.library, self.settings, self.store, self._progress = library, settings, store, progress
        self.glossary = open_glossary(settings.cache)
        self.keywords: KeywordIndex = open_keywords(
            library, self.glossary, before.keywords if before else None, store, progress
        )
        self._vectors: dict[str, tuple[Encoder, VectorIndex]] = {}
        self._building: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        for name, (encoder, known) in list(before._vectors.items()) if before else ():
            if name in (self.model(english=True), self.model(english=False)):
                self._vectors[name] = encoder, open_vectors(library, encoder, known, store, progress)
        self.vectors(english=all(language.lower().startswith("en") for language in settings.languages))
        self.vectors(english=True)

    def model(self, *, english: bool) -> str | None:
        """The model for requests that are, or are not, in English. None where no model is used."""
        if self.settings.keywords_only or not len(self.library):
            return None
        return model_for(self.settings, english and self.library.english)

    @property
    def encoders(self) -> list[Encoder]:
        """Those in use so far."""
        return [encoder for encoder, _ in list(self._vectors.values())]

    def is_ready(self, *, english: bool) -> bool:
        return (name := self.model(english=english)) is None or name in self._vectors

    def vectors(self, *, english: bool) -> tuple[Encoder, VectorIndex] | None:
        if (name := self.model(english=english)) is None:
            return None
        if name not in self._vectors:
            with self._building[name]:
                if name not in self._vectors:
                    encoder = open_encoder(name, self.settings, self._progress)
                    self._vectors[name] = (
                        encoder,
                        open_vectors(self.library, encoder, None, self.store, self._progress),
                    )
        return self._vectors[name]
