"""Whether the worker that holds a job is alive. Each holds a lock that its death, however sudden, lets go."""

from contextlib import suppress
from pathlib import Path

import psycopg
from filelock import FileLock, Timeout


class FilePresence:
    """For SQLite, whose workers share a machine."""

    def __init__(self, folder: Path, worker: str) -> None:
        self._folder = folder
        self._lock = FileLock(folder / f"{worker}.lock", thread_local=False)

    def announce(self) -> None:
        self._lock.acquire()

    def is_alive(self, worker: str) -> bool:
        path = self._folder / f"{worker}.lock"
        try:
            # The short wait tells a worker from someone else who is only looking.
            with FileLock(path, timeout=0.02):
                pass
        except Timeout:
            return True
        with suppress(OSError):
            path.unlink()
        return False

    def close(self) -> None:
        self._lock.release(force=True)
        Path(self._lock.lock_file).unlink(missing_ok=True)


class PostgresPresence:
    """An advisory lock lasts as long as its connection, and every machine can see it."""

    # The server gives up on a machine that has vanished after about a minute.
    _KEEPALIVE = (
        "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
    )

    def __init__(self, url: str, worker: str) -> None:
        self._url, self._worker = url, worker
        self._announced = False
        self._connection: psycopg.Connection | None = None

    def announce(self) -> None:
        self.close()
        self._announced = True
        self._connected()

    def is_alive(self, worker: str) -> bool:
        probe = "SELECT NOT pg_try_advisory_xact_lock_shared(hashtextextended(%s, 0))"
        held = self._connected().execute(probe, [worker]).fetchone() == (True,)
        return held or worker == self._worker

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _connected(self) -> psycopg.Connection:
        if self._connection is None or self._connection.closed:
            self._connection = psycopg.connect(self._url, autocommit=True, connect_timeout=10)
            if self._announced:
                self._connection.execute(self._KEEPALIVE)
                self._connection.execute("SELECT pg_advisory_lock(hashtextextended(%s, 0))", [self._worker])
        return self._connection
