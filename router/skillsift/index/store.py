"""An index folder: files of named arrays, checksummed, memory-mapped and replaced atomically.

An index is derived data. A file that is missing, damaged or of another format is built again, and one that
cannot be written lives in memory only. index/README.md states the format.
"""

import hashlib
import json
import logging
import mmap
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest

from skillsift.encoding.pruning import is_stale, prune
from skillsift.errors import StorageError
from skillsift.files import replacing

FORMAT = 12  # raise it when the files, the readers, the analyser or the choice of passages change

Arrays = dict[str, NDArray[Any]]

_ALIGNMENT = 64
_CHECKSUM = 8
_LIBRARIES = 64  # the most recently used are kept

_log = logging.getLogger("skillsift")


class Store:
    """One library's folder. With no folder, it stores nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.failure: StorageError | None = None

    @classmethod
    def of(cls, identity: object, within: Path) -> Store:
        return cls(within / f"library-{xxh3_64_hexdigest(json.dumps(identity).encode())}")

    def load(self, part: str) -> Arrays | None:
        if self.folder is None:
            return None
        path = self.folder / f"{part}.bin"
        try:
            arrays = _read(path)
        except OSError, ValueError, KeyError, TypeError:
            return None
        with suppress(OSError):  # marks it as in use
            os.utime(path)
            os.utime(self.folder)
        return arrays

    def save(self, part: str, arrays: Arrays) -> None:
        """Call it within `locked`."""
        if self.folder is None:
            return
        try:
            _write(self.folder / f"{part}.bin", arrays)
        except StorageError as error:
            if not self.failure:
                _log.warning("The index is kept in memory only. %s", error)
            self.failure = error

    def parts(self, prefix: str) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(f"{prefix}*.bin")) if self.folder else []

    def remove(self, prefix: str) -> None:
        for part in self.parts(prefix):
            with suppress(OSError):
                Path(str(self.folder), f"{part}.bin").unlink()

    @contextmanager
    def locked(self, part: str = "records") -> Iterator[None]:
        """Makes other builders of this part wait, so that work is done once. Readers need no lock."""
        from filelock import FileLock

        with ExitStack() as held:
            if self.folder:
                with suppress(OSError):  # a folder that cannot be locked cannot be written either
                    self.folder.mkdir(parents=True, exist_ok=True)
                    held.enter_context(FileLock(self.folder / f"{part}.lock"))
                    _tidy(self.folder, part)
            yield


def _tidy(folder: Path, part: str) -> None:
    """Remove what a killed build of this part left, and whatever has long gone unused."""
    for draft in folder.glob(f".{part}*.tmp"):
        draft.unlink()
    for path in filter(is_stale, folder.glob("*.bin")):
        path.unlink()
    os.utime(folder)
    prune(folder.parent, "library-", _LIBRARIES)


def _write(path: Path, arrays: Arrays) -> None:
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    header = json.dumps({"format": FORMAT, "arrays": layout}).encode() + b"\n"
    checksum = xxh3_64()
    with replacing(path, durable=False) as stream:  # the checksum catches what a power cut would tear
        stream.write(bytes(_CHECKSUM))
        raw = (np.ascontiguousarray(array).reshape(-1).view(np.uint8).data for array in arrays.values())
        for piece in (memoryview(header), *raw):
            padding = memoryview(bytes(-(stream.tell() + len(piece)) % _ALIGNMENT))
            for block in (piece, padding):
                checksum.update(block)
                stream.write(block)
        stream.seek(0)
        stream.write(checksum.digest())


def _read(path: Path) -> Arrays:
    with path.open("rb") as stream:
        if stream.read(_CHECKSUM) != hashlib.file_digest(stream, xxh3_64).digest():
            raise ValueError("damaged")
        stream.seek(0)
        # Windows cannot replace a file that is mapped.
        data = stream.read() if os.name == "nt" else mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    end = data.find(b"\n", _CHECKSUM) + 1
    header = json.loads(data[_CHECKSUM:end])
    if header["format"] != FORMAT:
        raise ValueError("another format")
    arrays = {}
    for name, (kind, shape) in header["arrays"].items():
        start = end + -end % _ALIGNMENT
        arrays[name] = np.frombuffer(data, kind, prod(shape), start).reshape(shape)
        end = start + arrays[name].nbytes
    return arrays
