"""Find files by name, content, size and age."""

import os
import time
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from charset_normalizer import from_path

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
LARGEST_TEXT = 5_000_000


class NotAFolderError(Exception):
    code = "NOT_A_FOLDER"


def visible_files(folder):
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def is_named(file, name):
    found, wanted = file.name.casefold(), name.casefold()
    return wanted in found or fnmatchcase(found, wanted)


def holds(file, text):
    if file.stat().st_size > LARGEST_TEXT:
        return False
    return any(text.casefold() in str(each).casefold() for each in from_path(file, cp_isolation=ENCODINGS))


def search(folder, name, contains, min_kb, days):
    for file in visible_files(folder):
        with suppress(OSError):  # one unreadable file should not end the search
            status = file.stat()
            if (
                file.is_file()
                and is_named(file, name)
                and status.st_size >= min_kb * 1000
                and (days is None or time.time() - status.st_mtime <= days * 86_400)
                and (not contains or holds(file, contains))
            ):
                yield {"path": str(file), "bytes": status.st_size}


def execute(path=".", name="", contains="", min_kb=0, days=None, limit=50):
    if not Path(path).is_dir():
        raise NotAFolderError(f"{path} is not a folder. Check the path.")
    files = list(islice(search(path, name, contains, min_kb, days), limit + 1))
    return {"files": files[:limit], "truncated": len(files) > limit}
