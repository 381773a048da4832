"""Keeping a cache bounded. A folder's time of change is when it was last used."""

import shutil
import time
from pathlib import Path

_UNUSED = 60 * 86_400  # seconds


def is_stale(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - _UNUSED


def prune(within: Path, prefix: str, most: int) -> None:
    """Remove the folders that have long gone unused, and all but the `most` recently used."""
    folders = sorted(within.glob(prefix + "[0-9a-f]" * 16), key=lambda path: -path.stat().st_mtime)
    for place, folder in enumerate(folders):
        if place >= most or is_stale(folder):
            shutil.rmtree(folder, ignore_errors=True)
