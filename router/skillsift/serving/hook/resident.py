"""The process that keeps routers warm. A client starts it, within the user's private folder."""

import logging
import marshal
import os
import select
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic

import skillsift
from skillsift.serving.hook.client import ANSWERED, DEADLINE

IDLE = 1800  # seconds without a prompt, after which it exits

_TICK = 2.0  # seconds between checks while it is idle


class Resident:
    def __init__(self, listener: socket.socket, idle: float) -> None:
        self._listener, self._idle = listener, idle
        self._address = Path(listener.getsockname())
        # An upgrade changes the code, and a cleaner of temporary files may take the socket.
        self._files = [self._address, *Path(skillsift.__file__).parent.rglob("*.py")]
        self._stamps = self._stamp()
        self._conversing: list[threading.Thread] = []

        from skillsift.serving.hook.answers import Answers  # after the stamps, so that no change is missed

        self._answers = Answers()

    def serve(self) -> None:
        """Until it is idle, outdated or told to stop. A client that is left waiting starts the next one."""
        asked = monotonic()
        while (left := asked + self._idle - monotonic()) > 0:
            is_called = select.select([self._listener], [], [], min(left, _TICK))[0]
            if self._stamp() != self._stamps:
                break
            if is_called:
                asked = monotonic()
                thread = threading.Thread(target=self._converse, args=(self._listener.accept()[0],))
                self._conversing = [*filter(threading.Thread.is_alive, self._conversing), thread]
                thread.start()
        self._address.unlink(missing_ok=True)
        self._listener.close()

    def finish(self) -> None:
        for thread in self._conversing:
            thread.join(DEADLINE)

    def _converse(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, EOFError):  # a client that gave up
            connection.settimeout(DEADLINE)
            verb, *question = marshal.loads(b"".join(iter(lambda: connection.recv(1 << 20), b"")))
            if verb == "stop":
                self._idle = 0
                connection.sendall(ANSWERED + b"%d" % os.getpid())
                with socket.socket(socket.AF_UNIX) as knock:  # wakes `serve`
                    knock.connect(str(self._address))
            else:
                self._answers.reply(verb, *question, send=connection.sendall)

    def _stamp(self) -> list[tuple[int, int]] | None:
        try:
            return [(status.st_ino, status.st_mtime_ns) for status in map(os.stat, self._files)]
        except OSError:
            return None


def main(listener: int, lock: int) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    idle = os.environ.get("SKILLSIFT_HOOK_IDLE", "")
    resident = Resident(socket.socket(fileno=listener), max(int(idle), 1) if idle.isdecimal() else IDLE)
    resident.serve()
    os.close(lock)
    resident.finish()
    os._exit(0)  # a library may still be loading; an index is written whole or not at all


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
