"""The user's consent to one call of a `confirm` skill. Nothing here may be offered to a model."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from time import time
from typing import Any

from skillsift.errors import InputError, StorageError
from skillsift.execution.storage import digest, private_file

LIFETIME = 3600  # seconds for which a question stays open, and then an approval good


@dataclass(frozen=True)
class Approval:
    """Exactly what the user is asked to allow."""

    skill: str
    version: str
    source: str  # the skill's folder, else its id
    arguments: dict[str, Any]
    caller: str | None
    folder: str  # the working folder, which gives relative paths their meaning

    @property
    def id(self) -> str:
        return digest(asdict(self))


class Approvals:
    """Calls that wait for the user, shared by all of the user's processes."""

    def __init__(self, data: Path) -> None:
        self._file = data / "approvals.sqlite"

    def pending(self) -> list[Approval]:
        rows = self._query("SELECT call FROM approvals WHERE NOT approved ORDER BY since")
        return [Approval(**json.loads(call)) for (call,) in rows]

    def approve(self, approval_id: str) -> None:
        """Let that very call run, once."""
        update = "UPDATE approvals SET approved = 1, since = ? WHERE id = ? RETURNING id"
        if not self._query(update, time(), approval_id):
            raise InputError(
                f"no call waits under the id {approval_id!r}", "It may have expired: call again."
            )

    def decline(self, approval_id: str) -> None:
        self._query("DELETE FROM approvals WHERE id = ?", approval_id)

    def redeem(self, approval: Approval) -> bool:
        """Use up the approval of this call. Where there is none, leave the question for the user."""
        if self._query("DELETE FROM approvals WHERE id = ? AND approved RETURNING id", approval.id):
            return True
        insert = "INSERT OR IGNORE INTO approvals VALUES (?, ?, 0, ?)"
        self._query(insert, approval.id, json.dumps(asdict(approval)), time())
        return False

    def _query(self, statement: str, *values: object) -> list[Any]:
        if not self._file.exists():  # closing any handle on it would drop another thread's SQLite lock
            private_file(self._file)
        try:
            with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS approvals (id PRIMARY KEY, call, approved, since)"
                )
                database.execute("DELETE FROM approvals WHERE since < ?", (time() - LIFETIME,))
                return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise StorageError(
                f"cannot be used ({error})", "Delete it, and call again.", self._file
            ) from None
