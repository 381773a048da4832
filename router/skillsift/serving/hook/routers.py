"""A warm router for each project."""

import threading
from collections import OrderedDict
from concurrent.futures import Future, wait
from time import monotonic

from skillsift.errors import InputError
from skillsift.routing.router import Router
from skillsift.serving.hook.client import DEADLINE
from skillsift.serving.live import LiveRouter
from skillsift.settings import Settings

_PROJECTS = 8  # kept in memory
_PATIENCE = DEADLINE - 0.5  # seconds that opening a model and an index may take


class _Opened:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.live = LiveRouter(lambda: Router.load(settings=settings, progress=False))
        self._deadlines: dict[str, float] = {}

    def wait_once(self, stage: str, ready: Future[Router]) -> None:
        """What takes longer is being downloaded or built, and no later prompt waits for it."""
        deadline = self._deadlines.setdefault(stage, monotonic() + _PATIENCE)
        wait([ready], max(deadline - monotonic(), 0))


class Routers:
    def __init__(self) -> None:
        self._opened: OrderedDict[object, _Opened] = OrderedDict()
        self._lock = threading.Lock()

    def ready(self, settings: Settings, request: str) -> Router | None:
        """None while the model or the vectors that this request needs are still being made."""
        opened = self._open(settings)
        opened.wait_once("start", opened.live.ready_for())
        if (router := opened.live.now()) and not router.is_ready(request) and _has_both_vectors(router):
            opened.wait_once("second model", opened.live.ready_for(request))
        return opened.live.now(request)

    def check(self, settings: Settings) -> None:
        """Raises what keeps the project's router from loading or from following its files."""
        self.ready(settings, "")
        if trouble := self._open(settings).live.trouble:
            raise InputError(trouble)

    def _open(self, settings: Settings) -> _Opened:
        key = settings.project, settings.skills, settings.model, settings.keywords_only
        with self._lock:
            opened = self._opened.pop(key, None)
            if opened and opened.settings != settings:
                _close(opened)
                opened = None
            opened = self._opened[key] = opened or _Opened(settings)
            if len(self._opened) > _PROJECTS:
                _close(self._opened.popitem(last=False)[1])
            return opened


def _has_both_vectors(router: Router) -> bool:
    """Whether the multilingual model's vectors only have to be read from the disk."""
    return sum("." not in part for part in router.store.parts("vectors")) > 1  # a dot marks a checkpoint


def _close(opened: _Opened) -> None:
    threading.Thread(target=opened.live.close, daemon=True).start()
