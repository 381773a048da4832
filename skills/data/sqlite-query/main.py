"""One SQL statement on a SQLite file."""

import math
import sqlite3
from contextlib import closing
from pathlib import Path


class SkillError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def as_json(value):
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if value in (math.inf, -math.inf) else value


def run(connection, sql, parameters, limit):
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO would reach other files
    connection.execute("PRAGMA foreign_keys = ON")
    with connection, closing(connection.execute(sql, parameters)) as cursor:
        columns = [column[0] for column in cursor.description or ()]
        rows = cursor.fetchmany(limit + 1)
    return {
        "columns": columns,
        "rows": [[as_json(value) for value in row] for row in rows[:limit]],
        "truncated": len(rows) > limit,
        "changed": connection.total_changes,
    }


def execute(path, sql, parameters=(), write=False, limit=200):
    if not Path(path).is_file():
        raise SkillError("NOT_FOUND", f"There is no file {path}. Check the path.")
    address = f"{Path(path).resolve().as_uri()}?mode={'rw' if write else 'ro'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            return run(connection, sql, parameters, limit)
    except sqlite3.Error as error:
        if not write and getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_READONLY:
            raise SkillError(
                "READ_ONLY", f"This changes {path}. If the user wants that, set write."
            ) from error
        raise SkillError("SQL_ERROR", f"{path}: {error}") from error
