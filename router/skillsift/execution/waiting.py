"""Work on another thread, awaited until a timeout or a cancellation."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import dataclass
from threading import Event, Thread
from time import monotonic
from typing import Any

from skillsift.execution.result import CallError

_GLANCE = 0.02  # seconds between looks at the clock and the cancellation


@dataclass(frozen=True)
class Limits:
    seconds: float
    output_bytes: int
    cancel: Event

    def wait(self, work: Future[Any], printed: Callable[[], int] = lambda: 0) -> None:
        """Return as soon as the work is done; raise CallError once it passes a limit."""
        deadline = monotonic() + self.seconds
        while not wait([work], _GLANCE).done:
            self.check_cancelled()
            self.check_size(printed())
            if monotonic() > deadline:
                raise CallError(
                    "timeout", f"it did not finish in {self.seconds:g} s", "Ask for less at once."
                )
        self.check_size(printed())

    def check_cancelled(self) -> None:
        if self.cancel.is_set():
            raise CallError("cancelled", "The call was cancelled.")

    def check_size(self, size: int) -> None:
        if size > self.output_bytes:
            cause = f"its output is over {self.output_bytes:,} bytes"
            raise CallError("output_limit", cause, "Ask for less at once, or for a file.")


def in_thread[T](work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's, this thread never waits for a turn, and a hung one does not hold up the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=copy_context().run, args=(settle,), daemon=True).start()
    return future
