"""Reading and writing users' files: bytes to text, YAML and JSON within limits, atomic writes."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from skillsift.errors import StorageError


def read_text(path: Path) -> str:
    return path.read_text("utf-8-sig")


def read_data(path: Path) -> Any:
    import yaml

    return json.loads(read_text(path)) if path.suffix == ".json" else yaml.safe_load(read_text(path))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all, even across a crash."""
    path = path.resolve()  # replace a link's target, not the link
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Free some disk space or check the folder's permissions; the file is unchanged."
        raise StorageError(f"cannot be written ({error.strerror})", remedy, path) from error
