"""Where calls leave things: private files, and shelves of results."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import time

from skillsift.errors import StorageError
from skillsift.files import replacing

SHELF_LIFE = 7 * 24 * 3600

_REMEDY = "Free some disk space, or set run.data to a folder that you can write to."


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"cannot be created ({error.strerror})", _REMEDY, folder) from None
    return folder


def private_file(path: Path) -> Path:
    """The path, once it is known that it can be written to."""
    private_folder(path.parent)
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError as error:
        raise StorageError(f"cannot be written ({error.strerror})", _REMEDY, path) from None
    return path


class Shelf:
    """Texts kept for a week, under digests."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._next_sweep = 0.0

    def get(self, key: str) -> str | None:
        try:
            return (self._folder / key).read_bytes().decode()
        except OSError, ValueError:
            return None

    def put(self, key: str, text: str) -> None:
        with replacing(private_folder(self._folder) / key, durable=False) as stream:
            stream.write(text.encode())
        if (now := time()) > self._next_sweep:
            self._next_sweep = now + 3600
            for path in self._folder.glob("[0-9a-f]" * len(key)):
                with suppress(OSError):  # another process may be sweeping too
                    if path.stat().st_mtime < now - SHELF_LIFE:
                        path.unlink()
