"""The public face: load a library, route requests, and try changes."""

import logging
import os
import threading
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import batched
from pathlib import Path
from typing import Any, Self

import numpy as np

from skillsift.catalog.case import Case
from skillsift.catalog.overlay import Edit
from skillsift.catalog.skill import Skill
from skillsift.encoding.encoder import Floats
from skillsift.errors import InputError, LimitError, ModelError, Problem, counted
from skillsift.index.library import Library
from skillsift.index.snapshot import Snapshot
from skillsift.index.sources import Found, Source, Sources
from skillsift.index.store import Store
from skillsift.routing.access import Access
from skillsift.routing.calibration import Calibration
from skillsift.routing.feedback import Lessons, wording
from skillsift.routing.request import Request, check
from skillsift.routing.selection import Match, Selection
from skillsift.routing.selector import Ask, Selector
from skillsift.routing.tailoring import Tailoring, stamps
from skillsift.settings import Settings

MAX_K = 1000

_ANYONE = Access()
# In English and not. One clause and several take different ways through the encoder.
_WARMING = ("ready", "get ready, then begin"), ("准备", "准备好，然后开始")
_BATCH = 256

_log = logging.getLogger("skillsift")


class Router:
    """Picks the skills that a request needs. Make one with `Router.load`; threads may share it."""

    def __init__(self, sources: Sources, settings: Settings, progress: bool) -> None:
        self.settings = settings
        self.problems: list[Problem] = []  # what could not be read
        self._sources, self._store, self._progress = sources, sources.store, progress
        self._trial = Tailoring()  # changes made by `edited`, `learned` and `calibrated`
        self._refreshing = threading.Lock()
        self._stamps = stamps(settings)
        self._saved = Tailoring.read(settings)
        self._built_from: Found | None = None
        sources.read()
        self._build(None)

    @classmethod
    def load(
        cls,
        skills: Source | Iterable[Source] | None = None,
        *,
        feedback: str | os.PathLike[str] | None = None,
        settings: Settings | None = None,
        progress: bool = True,
        **options: Any,
    ) -> Self:
        """Read folders, catalogue files or Skills, and build or refresh their index.

        `options` are settings, such as `model=` or `keywords_only=`, and win over files and variables.
        """
        options["feedback"] = feedback and Path(feedback)
        settings = settings.changed(**options) if settings else Settings.load(**options)
        return cls(Sources(skills, settings, progress), settings, progress)

    def route(
        self,
        request: str,
        k: int = 5,
        *,
        history: Sequence[str] = (),
        access: Access | None = None,
        abstain: bool = True,
    ) -> Selection:
        """Up to `k` skills, or none. `history` holds the user's earlier requests, oldest first."""
        history = _checked(request, k, history, access)
        [selection] = self._selector.select([Ask.of(request, history, access or _ANYONE, k)], k, abstain)
        if abstain:
            self._record(selection, history)
        return selection

    def rank(
        self, request: str, k: int = 10, *, history: Sequence[str] = (), access: Access | None = None
    ) -> Selection:
        """The full top `k`, whether or not anything fits."""
        return self.route(request, k, history=history, access=access, abstain=False)

    def route_many(
        self, requests: Iterable[str], k: int = 5, *, access: Access | None = None, abstain: bool = True
    ) -> list[Selection]:
        """What `route` gives for each, in less time."""
        asks = [
            Ask.of(request, _checked(request, k, (), access), access or _ANYONE, k)
            for request in ([requests] if isinstance(requests, str) else requests)
        ]
        selector, selections = self._selector, []
        for batch in batched(asks, _BATCH, strict=False):
            selections += selector.select(batch, k, abstain)
        for selection in selections if abstain else ():
            self._record(selection, ())
        return selections

    def explain(
        self, request: str, name: str, *, history: Sequence[str] = (), access: Access | None = None
    ) -> Match:
        """One skill's score and evidence for a request, whether or not it would be chosen.

        It is for the owner: only an allow-list hides a skill from it.
        """
        history = _checked(request, 1, history, access)
        selector, access = self._selector, access or _ANYONE
        row = selector.library.row(name, selector.eligibility(access).allowed)
        return selector.explain(Ask.of(request, history, access), row)

    @property
    def skills(self) -> Library:
        """Every skill, in order of id."""
        return self._selector.library

    def skill(self, name: str, access: Access | None = None) -> Skill:
        """By name, id or tool name. One that `access` hides is unknown."""
        selector = self._selector
        visible = selector.eligibility(access).visible if access else None
        return selector.library[selector.library.row(name, visible)]

    def visible(self, access: Access) -> list[Skill]:
        """The skills that this caller may know of, manual ones included."""
        selector = self._selector
        return [selector.library[row] for row in selector.eligibility(access).visible.nonzero()[0].tolist()]

    def refresh(self) -> bool:
        """Catch up with the files, and say whether any changed. Requests under way finish as they began."""
        with self._refreshing:
            now = stamps(self.settings)
            if now != self._stamps:
                self._saved, self._stamps = self._saved.read_again(self.settings), now
                self._built_from = None  # so that a build that fails is tried again
            if changed := self._sources.read() is not self._built_from:
                self._build(self._selector.snapshot)
            return changed

    def edited(self, name: str, **changes: Any) -> Self:
        """A router with one skill edited: `add_tags`, `drop_tags`, `description`, `not_for`, `examples`."""
        return self.with_edits({name: Edit.of(**changes)})

    def with_edits(self, edits: dict[str, Edit]) -> Self:
        """`edited`, for many skills at once. No file changes."""
        return self._tried(
            Tailoring(edits=tuple((self.skill(name).id, edit) for name, edit in edits.items()))
        )

    def learned(self, cases: Iterable[Case]) -> Self:
        """A router that has also learned from these labelled requests."""
        trial = Tailoring(cases=tuple(cases))
        for error in Lessons(trial.cases, self.skills).unknown.values():
            raise error
        return self._tried(trial)

    def calibrated(self, calibration: Calibration) -> Self:
        """A router with other weights, or another abstention point."""
        return self._tried(Tailoring(calibration=calibration))

    @property
    def calibration(self) -> Calibration:
        return self._selector.calibration

    def has_learned(self, case: Case) -> bool:
        """Whether the request is in the feedback, or is an example of a skill that the case expects."""
        key, rulings = wording(case.request), self._selector.lessons.rulings
        examples = (example for name in case.expect for example in self.skill(name).examples)
        return (
            key in rulings or wording(case.request, case.history) in rulings or key in map(wording, examples)
        )

    def is_ready(self, request: str) -> bool:
        """False where this request would first have to wait for the multilingual model's vectors."""
        return self._selector.snapshot.is_ready(english=Request.of(request).english)

    def warm(self, *, multilingual: bool = False) -> None:
        """Load the model now, so that no request waits for it."""
        for request in _WARMING[multilingual]:
            for match in self.rank(request, 1):
                _ = match.evidence  # which takes every signal, even where keywords decide

    def embed(self, requests: Sequence[str]) -> tuple[Floats, Floats]:
        """Unit vectors, by one model, for the requests and for every skill in `skills`."""
        dense = self._selector.snapshot.vectors(
            english=all(Request.of(request).english for request in requests)
        )
        if dense is None:
            raise ModelError("This router has no vectors", "Load some skills, without `keywords_only`.")
        encoder, index = dense
        return encoder.queries(requests) if requests else np.zeros_like(index.centroids[:0]), index.centroids

    def forget(self) -> None:
        """Empty the caches of recent requests, as for timing."""
        self._selector.forget()

    @property
    def roots(self) -> list[str]:
        """The folders, files and addresses that the skills come from."""
        return self._sources.roots

    @property
    def store(self) -> Store:
        """Where the index is kept."""
        return self._store

    def __repr__(self) -> str:
        model = self._selector.snapshot.model(english=True) or "keywords only"
        return f"<Router of {counted(len(self.skills), 'skill')}, {model}>"

    def _build(self, before: Snapshot | None) -> None:
        found = self._sources.found
        tailoring = self._saved.then(self._trial)
        library, lessons, unknown = tailoring.apply(Library(found.records, self.settings.pins), self.settings)
        snapshot = Snapshot(library, self.settings, self._store, self._progress, before)
        self._selector = Selector(snapshot, lessons, tailoring.calibration or Calibration())
        self._built_from = found
        problems = [*found.problems, *tailoring.problems, *unknown]
        _mention(problems, self.problems)
        self.problems = problems

    def _tried(self, changes: Tailoring) -> Self:
        with self._refreshing:
            trial = copy(self)
            trial._sources = copy(self._sources)
        trial._trial, trial._store, trial._refreshing = self._trial.then(changes), Store(), threading.Lock()
        trial.settings = self.settings.model_copy(update={"log": None})
        trial._build(self._selector.snapshot)
        return trial

    def _record(self, selection: Selection, history: Sequence[str]) -> None:
        if self.settings.log:
            from skillsift.routing.log import record

            record(self.settings.log, selection, history)


def _checked(request: str, k: int, history: Iterable[str], access: Access | None) -> Sequence[str]:
    history = [history] if isinstance(history, str) else list(history or ())
    for text in (request, *history):
        check(text)
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is {k!r}", "Give a whole number of 1 or more.")
    if k > MAX_K:
        raise LimitError(f"k is {k:,}, and the limit is {MAX_K:,}", "Ask for fewer skills.")
    if not isinstance(access, Access | None):
        raise InputError(f"access is a {type(access).__name__}", "Pass one such as Access(allow=[...]).")
    return history


def _mention(problems: list[Problem], mentioned: list[Problem]) -> None:
    known = set(mentioned)
    if new := [problem for problem in problems if problem not in known]:
        more = f" ({len(new) - 1:,} more: see `skillsift index` or `router.problems`)" if len(new) > 1 else ""
        _log.warning("%s%s", new[0], more)
