"""A unified diff of two text files."""

import difflib
import json
import sys
from pathlib import Path

from charset_normalizer import from_path

LARGEST = 2_000_000


def lines_of(path):
    if Path(path).stat().st_size > LARGEST:
        raise OSError(f"{path} is over 2 MB. Compare a part of it.")
    text = from_path(path, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None:
        raise OSError(f"{path} is not text. Save it as UTF-8.")
    return str(text).splitlines()


def compare(old, new):
    diff = list(difflib.unified_diff(lines_of(old), lines_of(new), old, new, lineterm=""))
    marks = [line[0] for line in diff[2:]]  # the first two lines name the files
    return {"same": not diff, "added": marks.count("+"), "removed": marks.count("-"), "diff": "\n".join(diff)}


if __name__ == "__main__":
    try:
        print(json.dumps(compare(**json.load(sys.stdin.buffer))))
    except OSError as error:
        print(json.dumps({"error": {"code": "UNREADABLE", "message": str(error)}}))
        sys.exit(1)
