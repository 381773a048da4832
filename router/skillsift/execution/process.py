"""A child process that cannot outlive its limits, nor leave its own children behind."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from skillsift.execution.result import CallError
from skillsift.execution.waiting import Limits, in_thread

TAIL = 4000  # bytes of each stream that a failure reports

_MARK = "SKILLSIFT_CALL_ID"
_BASIC_VARIABLES = (
    *("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE"),  # Windows cannot do without
)


class Exit(NamedTuple):
    code: int
    stdout: str
    tail: str  # the end of both streams


def run_process(
    command: Sequence[str], limits: Limits, *, variables: Sequence[str], folder: Path | None, stdin: str = ""
) -> Exit:
    """Run to the end with only these variables and the basic ones. A CallError holds the output so far."""
    mark = os.urandom(8).hex()
    env = {name: os.environ[name] for name in (*_BASIC_VARIABLES, *variables) if name in os.environ}
    env |= {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", _MARK: mark}
    # Files, since a pipe blocks when it is full and stays open while any grandchild lives.
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        try:
            child = subprocess.Popen(
                command, stdin=given, stdout=out, stderr=err, cwd=folder, env=env, start_new_session=True
            )
        except OSError as error:
            cause = f"{error.filename or command[0]} cannot be used ({error.strerror})"
            raise CallError("not_runnable", cause, "Tell the user.") from None
        try:
            with _supervised(child, mark):
                limits.wait(in_thread(child.wait), lambda: _size(out) + _size(err))
        except CallError as error:
            error.details["output"] = _tail(out, err)
            raise
        out.seek(0)
        return Exit(child.returncode, out.read().decode("utf-8-sig", "replace"), _tail(out, err))


@contextmanager
def _supervised(child: subprocess.Popen[bytes], mark: str) -> Iterator[None]:
    try:
        with _group_ending(child.pid):
            try:
                yield
            except BaseException:
                _end_tree(child, mark)
                raise
    finally:
        child.kill()
        child.wait()


@contextmanager
def _group_ending(group: int) -> Iterator[None]:
    """End the process group on the way out, even if that way is kill -9."""
    if sys.platform == "win32":
        yield
        return
    # The shell reads from a pipe that only this process holds, and so wakes when this process dies.
    watch = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        watch, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={}, start_new_session=True
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)


def _end_tree(child: subprocess.Popen[bytes], mark: str) -> None:
    """Descendants that left the group are found by their parent or, once orphaned, by the call's mark."""
    import psutil

    tree = []
    with suppress(psutil.Error):
        if child.returncode is None:
            tree = psutil.Process(child.pid).children(recursive=True)
    child.kill()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process in tree or process.environ().get(_MARK) == mark:
                process.kill()


def _size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def _tail(*streams: IO[bytes]) -> str:
    parts = []
    for stream in streams:
        start = stream.seek(max(0, _size(stream) - TAIL))
        text = stream.read(TAIL).decode(errors="replace")
        # From a whole word on, since half a secret could not be recognised and masked.
        parts.append("… " + " ".join(text.split(None, 1)[1:]) if start else text)
    return "\n".join(part.rstrip() for part in parts if part.strip())
