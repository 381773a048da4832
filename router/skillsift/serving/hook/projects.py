"""The project that a prompt belongs to, and a router for each."""

import os
import threading
from argparse import ArgumentError, ArgumentParser
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from skillsift.catalog.roots import default_roots
from skillsift.errors import InputError
from skillsift.routing.router import Router
from skillsift.serving.hook.client import DEADLINE
from skillsift.serving.live import LiveRouter
from skillsift.settings import Settings

_PROJECTS = 8  # kept in memory
_PATIENCE = DEADLINE - 0.5  # seconds that opening a model and an index may take

_FLAGS = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
_FLAGS.add_argument("--skills", action="append")
_FLAGS.add_argument("--model")
_FLAGS.add_argument("--keywords-only", action="store_true", default=None)


class Project(NamedTuple):
    settings: Settings
    roots: Sequence[str]
    folders: list[Path]  # from the project's top down to where the agent works

    @classmethod
    def of(cls, folder: Path, flags_folder: Path, flags: Sequence[str]) -> "Project":
        upward = [folder := folder.resolve(), *folder.parents]
        top = next((place for place, above in enumerate(upward) if (above / ".git").exists()), 0)
        # Hosts look for skills as far up as the repository's top.
        start = next(filter(_has_skills, upward[: top + 1]), folder)
        settings = _without_its_own_log(Settings.load(start, **options(flags, flags_folder)))
        top = max(top, upward.index(settings.project))
        return cls(settings, settings.skills or default_roots(settings.project), upward[top::-1])


def options(flags: Sequence[str], folder: Path) -> dict[str, Any]:
    """The settings that the hook's flags stand for, with their paths made absolute."""
    remedy = "The hook takes --skills PATH, --model NAME and --keywords-only."
    try:
        known, unknown = _FLAGS.parse_known_args(flags)
    except ArgumentError as error:
        raise InputError(str(error), remedy) from None
    if unknown:
        raise InputError(f"{unknown[0]!r} is not a flag of the hook", remedy)
    return Settings.layer(vars(known), folder, "")


def _has_skills(folder: Path) -> bool:
    return (folder / "skills").is_dir() or any(folder.glob(".*/skills"))


def _without_its_own_log(settings: Settings) -> Settings:
    """The hook sees every prompt, so a cloned project may not have them written into its files."""
    if not settings.log or os.environ.get("SKILLSIFT_LOG"):
        return settings
    return settings.model_copy(update={"log": Settings.load(settings.project.anchor).log})


class _Opened:
    def __init__(self, project: Project) -> None:
        self.settings = project.settings
        self.live = LiveRouter(lambda: Router.load(settings=project.settings, progress=False))
        self._deadlines: dict[str, float] = {}

    def wait_once(self, stage: str, ready: "Future[Router]") -> None:
        """What takes longer is being downloaded or built, and no later prompt waits for it."""
        deadline = self._deadlines.setdefault(stage, monotonic() + _PATIENCE)
        wait([ready], max(deadline - monotonic(), 0))


class Routers:
    def __init__(self) -> None:
        self._opened: OrderedDict[object, _Opened] = OrderedDict()
        self._lock = threading.Lock()

    def ready(self, project: Project, request: str) -> Router | None:
        """None while the model or the vectors that this request needs are still being made."""
        opened = self._open(project)
        opened.wait_once("start", opened.live.ready_for())
        if (router := opened.live.now()) and not router.is_ready(request) and _has_both_vectors(router):
            opened.wait_once("second model", opened.live.ready_for(request))
        return opened.live.now(request)

    def check(self, project: Project) -> None:
        """Raises what keeps the project's router from loading or from following its files."""
        self.ready(project, "")
        if trouble := self._open(project).live.trouble:
            raise InputError(trouble)

    def _open(self, project: Project) -> _Opened:
        settings = project.settings
        key = settings.project, tuple(project.roots), settings.model, settings.keywords_only
        with self._lock:
            opened = self._opened.pop(key, None)
            if opened and opened.settings != settings:
                _close(opened)
                opened = None
            opened = self._opened[key] = opened or _Opened(project)
            if len(self._opened) > _PROJECTS:
                _close(self._opened.popitem(last=False)[1])
            return opened


def _has_both_vectors(router: Router) -> bool:
    """Whether the multilingual model's vectors only have to be read from the disk."""
    return sum("." not in part for part in router.store.parts("vectors")) > 1  # a dot marks a checkpoint


def _close(opened: _Opened) -> None:
    threading.Thread(target=opened.live.close, daemon=True).start()
