"""What runs before every prompt. It hands the host's bytes to the resident process, started if need be.

Importing json, pathlib, socket and threading would double its time, so it keeps to built-in modules.
"""

# ruff: noqa: PTH103, PTH109, PTH118

import _socket
import _thread
import marshal
import os
import sys
import time
import zlib

DEADLINE = 3.0  # seconds, for a whole call
MAX_INPUT = 16 << 20
HAS_RESIDENT = hasattr(_socket, "AF_UNIX")  # Python on Windows has no such sockets
ANSWERED, FAILED = b"+", b"-"  # a reply's first byte

# Callers that differ in these would get different answers, so each gets a resident of its own.
_SETTINGS = ("SKILLSIFT_", "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")
_HOST_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")


def relay(arguments: list[str]) -> None:
    """Answer the prompt on standard input. Whatever goes wrong, it prints nothing and returns in time."""
    done = _thread.allocate_lock()

    def work() -> None:
        try:
            if (payload := _read_input()).strip():
                reply = ask("prompt", os.getcwd(), arguments, payload)
                if reply.startswith(ANSWERED):
                    os.write(1, reply[1:])
        except BaseException:  # `skillsift hook --check` is where faults are told
            pass
        done.release()

    done.acquire()
    _thread.start_new_thread(work, ())
    if not done.acquire(timeout=DEADLINE) or not HAS_RESIDENT:
        os._exit(0)  # an orderly exit might wait for, or crash in, the threads that are still at work


def ask(verb: str, folder: str, arguments: list[str], payload: bytes = b"", *, start: bool = True) -> bytes:
    """The resident's reply; empty where there is no resident. It changes the working folder."""
    message = marshal.dumps((verb, os.fsencode(folder), [os.fsencode(each) for each in arguments], payload))
    if not HAS_RESIDENT:
        return _answer_here(message)
    _enter_private_folder()
    name, starts, ends = resident_name(), 0, time.monotonic() + DEADLINE
    while not (reply := _exchange(name, message)) and start and starts < 2 and time.monotonic() < ends:
        if _start_resident(name):
            starts += 1
        else:  # another client is starting one, or the last one is leaving
            time.sleep(0.01)
    return reply


def resident_name() -> str:
    variables = sorted(each for each in os.environ.items() if each[0].startswith(_SETTINGS + _HOST_FOLDERS))
    identity = " ".join([sys.prefix, __file__, *map("=".join, variables)])
    return f"{zlib.crc32(os.fsencode(identity)):08x}"


def _read_input() -> bytes:
    chunks, size = [], 0
    while chunk := os.read(0, 1 << 20):  # to the end, so that the host's write never fails
        if (size := size + len(chunk)) <= MAX_INPUT:
            chunks.append(chunk)
    return b"".join(chunks) if size <= MAX_INPUT else b""


def _enter_private_folder() -> None:
    """A socket's address has room for about 100 bytes, so it is given relative to this folder."""
    parents = filter(None, (os.environ.get("XDG_RUNTIME_DIR"), os.environ.get("TMPDIR") or "/tmp"))
    folders = [os.path.join(parent, f"skillsift-{os.getuid()}") for parent in parents]
    if not any(map(_enter, folders)):
        raise PermissionError(f"{' and '.join(folders)} must be a folder that only you can open")


def _enter(folder: str) -> bool:
    try:
        if not os.path.lexists(folder):
            os.makedirs(folder, 0o700, exist_ok=True)
        opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError:
        return False
    status = os.fstat(opened)
    if is_private := status.st_uid == os.getuid() and not status.st_mode & 0o077:
        os.fchdir(opened)
    os.close(opened)
    return is_private


def _exchange(name: str, message: bytes) -> bytes:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(DEADLINE)
        connection.connect(f"{name}.sock")
        connection.sendall(message)
        connection.shutdown(_socket.SHUT_WR)
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
    except TimeoutError:
        raise
    except OSError:
        return b""
    finally:
        connection.close()


def _start_resident(name: str) -> bool:
    """The resident inherits the lock and a socket that already listens, so nobody polls for it."""
    import fcntl
    import socket
    import subprocess
    from pathlib import Path

    with Path(f"{name}.lock").open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        Path(f"{name}.sock").unlink(missing_ok=True)
        listener.bind(f"{name}.sock")
        listener.listen()
        inherited = listener.fileno(), lock.fileno()
        with Path(f"{name}.log").open("w") as log:
            subprocess.Popen(
                [sys.executable, "-Xutf8", "-Pm", "skillsift.serving.hook.resident", *map(str, inherited)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=inherited,
                start_new_session=True,
            )
    return True


def _answer_here(message: bytes) -> bytes:
    from skillsift.serving.hook.answers import Answers

    replies: list[bytes] = []
    Answers().reply(*marshal.loads(message), send=replies.append)
    return b"".join(replies)
