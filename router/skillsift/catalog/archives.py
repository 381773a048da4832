"""A published library, as a zip file or a git repository at a tag, unpacked once into the cache."""

import errno
import hashlib
import os
import re
import shutil
import stat
import subprocess
import tempfile
import time
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from skillsift.catalog.roots import without_credentials
from skillsift.errors import InputError, LimitError, StorageError
from skillsift.settings import is_remote

MAX_FILES = 200_000
MAX_UNPACKED = 1 << 30
MAX_RATIO = 200  # of unpacked to packed size, once past _SMALL
GIT_SECONDS = 300
_SMALL = 32 << 20
_KEPT = 3  # versions of one zip file, for processes that still use an older one
_DAY = 24 * 3600
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_UTF8_NAME = 0x800  # a flag of a zip file's member
_ADDRESS = re.compile(r"(?P<url>(?:(?:https?|ssh|git|file)://(?!-)[^/]*/|git@(?!-)[^:/]+:)[^@]+)@(?P<tag>.+)")
_TAG = re.compile(r"\w[\w.+/@-]*")


def unpack(root: str, cache: Path) -> Path:
    """The folder that holds a zip file's or a git tag's files."""
    origin, version = _address(root) if is_remote(root) else (root, _version(Path(root)))
    versions = cache / "sources" / _digest(origin)
    folder = versions / _digest(version) / (Path(origin).stem or "library")
    if not folder.is_dir():
        try:
            versions.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=versions, prefix=".") as name:
                scratch = Path(name)
                archive = _fetch(origin, version, scratch) if is_remote(root) else Path(root)
                _extract(archive, scratch / "whole" / folder.name, without_credentials(root))
                (scratch / "whole").rename(folder.parent)
            _forget_old(versions, keep_all=is_remote(root))
        except OSError as error:
            if not folder.is_dir():  # else another process was quicker
                remedy = "Free some disk space, or set SKILLSIFT_CACHE to a folder that can be written."
                raise StorageError(f"cannot be written ({error.strerror})", remedy, versions) from error
    return folder if is_remote(root) else _unwrapped(folder)


def _address(root: str) -> tuple[str, str]:
    found = _ADDRESS.fullmatch(root)
    if not found or not _TAG.fullmatch(found["tag"]):
        remedy = "Write it as https://host/team/skills.git@v1.2.0, or download it and name the file."
        raise InputError("is not a git URL with a tag", remedy, without_credentials(root))
    return found["url"], found["tag"]


def _version(archive: Path) -> str:
    status = archive.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _fetch(url: str, tag: str, scratch: Path) -> Path:
    """A tag's files as a zip file. Nothing is checked out, so no hook or submodule comes into play."""
    archive, shown = scratch / "tag.zip", without_credentials(f"{url}@{tag}")
    steps = (
        ["init", "--quiet", "--bare", "--template="],
        ["fetch", "--quiet", "--depth=1", "--no-tags", "--", url, f"refs/tags/{tag}"],
        ["archive", "--format=zip", "-0", f"--output={archive}", "FETCH_HEAD"],
    )
    try:
        for step in steps:
            subprocess.run(
                ["git", f"--git-dir={scratch / 'git'}", *step],
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=GIT_SECONDS,
                check=True,
            )
    except FileNotFoundError:
        raise InputError("needs git, which is not installed", "Install git.", shown) from None
    except subprocess.TimeoutExpired:
        raise InputError(f"was not fetched in {GIT_SECONDS} s", "Check the network.", shown) from None
    except subprocess.CalledProcessError as error:
        said = without_credentials(error.stderr.decode(errors="replace")).strip().partition("\n")[0]
        raise InputError(f"cannot be fetched ({said})", "Check the URL and the tag.", shown) from None
    return archive


def _extract(archive: Path, folder: Path, shown: str) -> None:
    folder.mkdir(parents=True)
    try:
        with zipfile.ZipFile(archive) as packed:
            members = packed.infolist()
            _respell(members)
            _check(members, archive.stat().st_size, shown)
            links = {member for member in members if stat.S_ISLNK(member.external_attr >> 16)}
            for member in members:
                if member not in links:
                    path = Path(packed.extract(member, folder))  # never writes past the declared size
                    if member.external_attr >> 16 & stat.S_IXUSR:
                        path.chmod(0o755)
            # Links come last, so that nothing is written through one.
            for member in sorted(links, key=lambda link: link.filename):
                _link(folder, folder / member.filename, os.fsdecode(packed.read(member)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, IndexError, OSError) as error:
        if isinstance(error, InputError) or getattr(error, "errno", None) in _DISK_FULL:
            raise
        remedy = "Make the zip file again, without a password."
        raise InputError(f"cannot be unpacked ({error})", remedy, shown) from None


def _respell(members: list[zipfile.ZipInfo]) -> None:
    """macOS and Windows leave the encoding of names unmarked, and PowerShell writes backslashes."""
    unmarked = [each for each in members if not (each.flag_bits & _UTF8_NAME or each.filename.isascii())]
    for encoding in ("utf-8", "gbk"):
        with suppress(UnicodeError):
            names = [member.filename.encode("cp437").decode(encoding) for member in unmarked]
            for member, name in zip(unmarked, names, strict=True):
                member.filename = name
            break
    for member in members:
        member.filename = member.filename.replace("\\", "/")


def _check(members: list[zipfile.ZipInfo], packed_size: int, shown: str) -> None:
    size = sum(member.file_size for member in members)
    remedy = "If you trust it, unpack it yourself and name the folder."
    if len(members) > MAX_FILES or size > MAX_UNPACKED:
        raise LimitError(f"holds over {MAX_FILES:,} files or {MAX_UNPACKED >> 30} GB", remedy, shown)
    if size > max(_SMALL, MAX_RATIO * packed_size):
        raise LimitError(f"unpacks to over {MAX_RATIO} times its size", remedy, shown)
    for member in members:
        path = PureWindowsPath(member.filename)  # knows both separators, and drives
        if path.anchor or ".." in path.parts:
            raise InputError(f"holds {member.filename!r}, which points outside it", "Do not use it.", shown)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack unbounded
            raise InputError("is packed by another method than deflate", remedy, shown)


def _link(folder: Path, path: Path, target: str) -> None:
    """Make a link that stays inside the library, and leave out any other."""
    inside, parent = folder.resolve(), Path(os.path.realpath(path.parent))
    ends = (parent, Path(os.path.realpath(parent / target)))
    if not parent.is_symlink() and all(end.is_relative_to(inside) for end in ends):  # still a link: a loop
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)


def _unwrapped(folder: Path) -> Path:
    """Step into a lone top folder, whose name tends to hold the version, so that ids outlive an upgrade."""
    items = [item for item in folder.iterdir() if item.name not in ("__MACOSX", ".DS_Store")]
    return items[0] if len(items) == 1 and items[0].is_dir() and not items[0].is_symlink() else folder


def _forget_old(versions: Path, keep_all: bool) -> None:
    """Remove a zip file's old versions and what a crash left. Tags stay, to roll back without a network."""
    ages = {folder: time.time() - folder.stat().st_mtime for folder in versions.iterdir()}
    whole = sorted((folder for folder in ages if not folder.name.startswith(".")), key=ages.__getitem__)
    abandoned = [folder for folder in ages if folder not in whole and ages[folder] > _DAY]
    for folder in abandoned + ([] if keep_all else whole[_KEPT:]):
        # Renamed first, so that a half-deleted version is never taken for a whole one.
        shutil.rmtree(folder.rename(folder.with_name(f".{os.urandom(4).hex()}")), ignore_errors=True)
