"""A router for a process that stays: it loads in the background, and then follows its files."""

import logging
import os
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from time import monotonic, thread_time
from typing import TYPE_CHECKING, Self

from skillsift.errors import SkillsiftError

if TYPE_CHECKING:
    from skillsift.routing.router import Router

_TICK = 0.5  # seconds
_IDLE_SHARE = 0.003  # of one core, for scans that no event asked for
_IDLE_PAUSE = 1.0  # seconds between those scans, at least
_THREAD = "skillsift-live"
_RETRY = 2.0  # seconds before a failed load is tried again

_log = logging.getLogger("skillsift")


class LiveRouter:
    """Starts loading at once. Close it, or use it in a `with`, before the process ends."""

    def __init__(self, load: Callable[[], Router]) -> None:
        self.reloads = 0
        self.trouble: str | None = None  # why the last refresh failed; the skills from before it still serve
        self._load = load
        self._closed = threading.Event()
        self._follower: threading.Thread | None = None
        self._loading, self._translating = _Background(), _Background()
        self.ready_for()

    def ready_for(self, request: str = "") -> Future[Router]:
        """The router, once it can answer this request without a wait. Starts whatever that still needs."""
        loaded = self._loading.attempt(self._start)
        if not request or not loaded.done() or loaded.exception() or loaded.result().is_ready(request):
            return loaded
        return self._translating.attempt(lambda: _with_every_language(loaded.result(), request), again=True)

    def now(self, request: str = "") -> Router | None:
        """As `ready_for`, but None instead of a wait. Raises what made the load fail."""
        ready = self.ready_for(request)
        return ready.result() if ready.done() else None

    def close(self) -> None:
        self._closed.set()
        if self._follower:
            self._follower.join(2)  # no longer: a reload may be embedding a whole library

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> Router:
        router = self._load()
        router.warm()
        follower = threading.Thread(target=self._follow, args=(router,), name=_THREAD, daemon=True)
        follower.start()
        self._follower = follower
        return router

    def _follow(self, router: Router) -> None:
        """Scan on every event. Some mounts send none, so also scan as often as costs next to nothing."""
        due = 0.0
        for changed in _ticks(router, self._closed):
            if changed or monotonic() >= due:
                began = thread_time()
                idle = not self._refresh(router)
                due = monotonic() + max((thread_time() - began) / _IDLE_SHARE, _IDLE_PAUSE) * idle

    def _refresh(self, router: Router) -> bool:
        try:
            changed = router.refresh()
        except Exception as error:  # whatever it is, the old skills serve and the next scan tries again
            if str(error) != self.trouble:
                _log.warning("Not reloaded: %s", error, exc_info=not isinstance(error, SkillsiftError))
            self.trouble = str(error)
            return False
        self.trouble, self.reloads = None, self.reloads + changed
        return changed


def leave_if_busy(status: int) -> None:
    """End the process now if a load or reload is under way: a usual shutdown aborts in its native code.

    Nothing is lost, as an index is written atomically.
    """
    if any(thread.name == _THREAD for thread in threading.enumerate()):
        os._exit(status)


class _Background:
    """Work that runs in a thread of its own, one attempt at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._future: Future[Router] | None = None
        self._ended = 0.0

    def attempt(self, work: Callable[[], Router], *, again: bool = False) -> Future[Router]:
        with self._lock:
            last = self._future
            if last and not (
                last.done() and (monotonic() > self._ended + _RETRY if last.exception() else again)
            ):
                return last
            future = self._future = Future()
            future.set_running_or_notify_cancel()  # so that no impatient caller can cancel it for the others
            threading.Thread(target=self._run, args=(work, future), name=_THREAD, daemon=True).start()
            return future

    def _run(self, work: Callable[[], Router], future: Future[Router]) -> None:
        try:
            future.set_result(work())
        except Exception as error:
            self._ended = monotonic()
            future.set_exception(error)


def _with_every_language(router: Router, request: str) -> Router:
    while not router.is_ready(request):  # a reload meanwhile starts without the unfinished vectors
        router.embed([request])  # `warm` builds nothing where no skill is eligible
    return router


def _ticks(router: Router, closed: threading.Event) -> Iterator[bool]:
    """At least twice a second, whether a file may have changed."""
    from skillsift.routing.tailoring import stamps

    roots = [Path(root) for root in router.roots]
    owned = stamps(router.settings)
    while not closed.is_set():
        watched = list(map(_identity, roots))
        with closing(
            _events([root for root in roots if root.is_dir()], router.settings.log, closed)
        ) as events:
            for count, changed in enumerate(events):
                before, owned = owned, stamps(router.settings)
                yield changed or owned != before or not count  # an edit may come before the watch does
                if list(map(_identity, roots)) != watched:
                    break


def _identity(root: Path) -> object:
    """Differs once a root has been replaced, as by a deployment that moves a link."""
    try:
        status = root.stat()
        return status.st_ino, root.is_dir() or status.st_ctime_ns
    except OSError:
        return None


def _events(folders: list[Path], log: Path | None, closed: threading.Event) -> Generator[bool]:
    """It ends at a new link to a folder, since a watch follows only the links that it began with."""
    import watchfiles

    if folders:
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                debounce=300,
                rust_timeout=int(_TICK * 1000),
                yield_on_timeout=True,
                stop_event=closed,
                ignore_permission_denied=True,
            ):
                yield any(_matters(Path(path), log) for _, path in changes)
                if any(os.path.islink(path) and os.path.isdir(path) for _, path in changes):  # noqa: PTH112, PTH114
                    return
        except (OSError, RuntimeError) as error:  # such as the system's limit on watches
            _log.warning("The skills cannot be watched, and are scanned twice a second instead (%s)", error)
    while not closed.wait(_TICK):
        yield bool(folders)


def _matters(path: Path, log: Path | None) -> bool:
    """The decision log may lie in a root, and it and its lock change with every request."""
    return log is None or path.name not in (log.name, f".{log.name}.lock")
