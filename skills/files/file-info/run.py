"""一个文件或文件夹的属性。"""

import hashlib
import json
import mimetypes
import stat
import sys
from datetime import datetime
from pathlib import Path


def describe(path, checksum=False):
    item = Path(path)
    status = item.stat()
    info = {
        "path": str(item.absolute()),
        "type": "folder" if item.is_dir() else mimetypes.guess_type(item)[0] or "unknown",
        "bytes": status.st_size,
        "modified": datetime.fromtimestamp(status.st_mtime).astimezone().isoformat(timespec="seconds"),
        "permissions": stat.filemode(status.st_mode),
    }
    if item.is_dir():
        sizes = [file.lstat().st_size for file in item.rglob("*") if file.is_file()]
        info |= {"bytes": sum(sizes), "files": len(sizes)}
    elif checksum and item.is_file():
        with item.open("rb") as stream:
            info["sha256"] = hashlib.file_digest(stream, "sha256").hexdigest()
    return info


if __name__ == "__main__":
    try:
        print(json.dumps(describe(**json.load(sys.stdin.buffer))))
    except OSError as error:
        message = f"读不了 {error.filename}（{error.strerror}），请检查路径和权限。"
        print(json.dumps({"error": {"code": "UNREADABLE", "message": message}}))
        sys.exit(1)
