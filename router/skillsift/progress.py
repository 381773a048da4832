"""Progress of slow work, on standard error. Quick work shows nothing."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.0  # seconds before the first line
_EVERY = 0.5 if sys.stderr and sys.stderr.isatty() else 10.0


@contextmanager
def working(shown: bool, task: str, total: int = 0) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount done."""
    done = 0
    finished = threading.Event()

    def advance(amount: int) -> None:
        nonlocal done
        done += amount

    def report() -> None:
        if finished.wait(_PATIENCE):
            return
        end = "\r" if sys.stderr.isatty() else "\n"
        while total and not finished.is_set():
            print(f"{task}: {done:,} of {total:,}", end=end, file=sys.stderr)
            finished.wait(_EVERY)
        print(f"{task}: {done:,} of {total:,}" if total else f"{task}...", file=sys.stderr)

    reporter = threading.Thread(target=report if shown else None, daemon=True)
    reporter.start()
    try:
        yield advance
    finally:
        finished.set()
        reporter.join()
