"""Results of pure skills, remembered until anything that they could depend on changes."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillsift.catalog.skill import Skill
from skillsift.errors import StorageError
from skillsift.execution.result import texts_in
from skillsift.execution.storage import Shelf, digest


class ResultCache(Shelf):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._functions: dict[Any, bytes] = {}

    def key(self, skill: Skill, arguments: dict[str, Any], folder: Path, caller: str | None) -> str | None:
        """None for a skill that does not declare itself pure."""
        if not skill.pure:
            return None
        if skill.function:  # it has no file to date it, so its results last as long as this cache object
            code: object = self._functions.setdefault(skill.function, os.urandom(16))
        else:
            code = [_stamp(path) for path in _files(skill.folder)] if skill.folder else skill.body
        named = [_stamp(folder / text) for text in texts_in(arguments) if len(text) < 1000]
        variables = [os.environ.get(name) for name in skill.env]
        # As text, because the order of the arguments' fields can show in a result.
        return digest(skill.id, skill.version, code, repr(arguments), named, variables, folder, caller)

    def put(self, key: str, text: str) -> None:
        with suppress(StorageError):  # it can be computed again
            super().put(key, text)


def _files(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"__pycache__", "node_modules", ".git", ".venv"})
        found += [Path(parent, name) for name in sorted(names)]
    return found


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
