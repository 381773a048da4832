"""把文件夹第一层的文件归类到子文件夹。"""

import os
from datetime import datetime
from itertools import count
from pathlib import Path

KINDS = {
    "Documents": "pdf doc docx odt rtf txt md epub wps ppt pptx",
    "Spreadsheets": "csv tsv xls xlsx ods",
    "Images": "jpg jpeg png gif webp heic bmp tif tiff svg",
    "Audio": "mp3 wav flac m4a aac ogg",
    "Videos": "mp4 mov mkv avi webm",
    "Archives": "zip rar 7z tar gz bz2 xz",
    "Installers": "exe msi dmg pkg deb rpm apk iso",
}
KIND_OF = {f".{suffix}": kind for kind, suffixes in KINDS.items() for suffix in suffixes.split()}
STILL_DOWNLOADING = {".part", ".crdownload"}


class NotAFolderError(Exception):
    code = "NOT_A_FOLDER"


def is_loose(file):
    hidden = file.name.startswith(".")
    return file.is_file() and not (hidden or file.is_symlink() or file.suffix in STILL_DOWNLOADING)


def subfolder_for(file, by):
    if by == "month":
        return file.with_name(f"{datetime.fromtimestamp(file.stat().st_mtime):%Y-%m}")
    return file.with_name(KIND_OF.get(file.suffix.lower(), "Other"))


def free_name(file, subfolder, planned):
    target, numbers = subfolder / file.name, count(2)
    while target in planned or os.path.lexists(target):
        target = subfolder / f"{file.stem} ({next(numbers)}){file.suffix}"
    return target


def move(file, target):
    target.parent.mkdir(exist_ok=True)
    target.touch(exist_ok=False)  # 先独占这个名字，别的程序刚写入的同名文件就不会被覆盖
    try:
        file.replace(target)
    except OSError:
        target.unlink()
        raise


def execute(path, by="type", apply=False):
    folder = Path(path)
    if not path or not folder.is_dir():
        raise NotAFolderError(f"“{path}”不是文件夹，请检查路径。")
    planned, skipped = {}, []
    for file in sorted(filter(is_loose, folder.iterdir())):
        subfolder = subfolder_for(file, by)
        if subfolder.is_symlink() or subfolder.is_file():
            skipped.append({"file": file.name, "reason": f"{subfolder.name} 已被文件或链接占用"})
            continue
        target = free_name(file, subfolder, planned)
        try:
            if apply:
                move(file, target)
            planned[target] = file
        except OSError as error:
            skipped.append({"file": file.name, "reason": error.strerror})
    moves = [{"from": file.name, "to": f"{to.parent.name}/{to.name}"} for to, file in planned.items()]
    return {"applied": apply, "moves": moves, "skipped": skipped}
