"""Finding the files that hold skills, without reading them. This runs at every start and every poll."""

# pathlib would double the time of a scan.
# ruff: noqa: PTH100, PTH110, PTH111, PTH112, PTH113, PTH116, PTH118, PTH119, PTH120, PTH123

import os
import stat
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skillsift.catalog.roots import default_roots, labels, user_folders
from skillsift.errors import InputError, Problem
from skillsift.settings import is_remote

__all__ = ["Entry", "default_roots", "scan"]

MAX_DEPTH = 32
DATA_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml")
MANIFESTS = ("skill.md", "skill.yaml", "skill.yml")  # names are compared in lower case
_SIDECARS = frozenset({*MANIFESTS, "description.md", "schema.json", "run.py", "run.js", "main.py"})
_SIDECAR_FOLDERS = ("agents", "examples")
_RESOURCES = frozenset({*_SIDECAR_FOLDERS, "assets", "evals", "references", "scripts", "templates"})
_SKIPPED = frozenset({".git", ".hg", ".svn", ".tox", ".venv", "__macosx", "__pycache__", "node_modules"})
_NO_CATALOGUES = (".", "cases.", "feedback.", "package.", "package-lock.", "skillsift.")
_SECOND = 1_000_000_000

_Listing = dict[str, os.DirEntry[str]]


class Entry(NamedTuple):
    """One skill's folder, or one catalogue file."""

    source: str  # the root's label
    place: str  # within the root
    path: str  # of the manifest or the catalogue file
    stamp: str  # differs whenever reading the entry might give something else

    @property
    def is_root(self) -> bool:
        return self.source.rpartition("/")[2] == self.place


def scan(
    roots: Sequence[str], cache: Path, *, within: Path | None = None
) -> tuple[list[Entry], list[Problem]]:
    """Every entry under the roots, in their order. Links under a root in `within` may not leave it."""
    roots = list(dict.fromkeys(map(_absolute, roots)))
    walk = _Walk(os.path.realpath(cache))
    entries: list[Entry] = []
    for root, label in zip(roots, labels([_own_folder(root) for root in roots]), strict=True):
        entries += sorted(filter(walk.is_printable, walk.root(root, label, _fence(root, within))))
    walk.settle()
    return entries, sorted(walk.problems)


def _absolute(root: str) -> str:
    return root if is_remote(root) else os.path.abspath(os.path.expanduser(root))


def _own_folder(root: str) -> str:
    return os.path.dirname(root) if os.path.basename(root).lower() in MANIFESTS else root


def _fence(root: str, within: Path | None) -> str | None:
    """The folder that links may not leave. The user's own skills are theirs, wherever they work."""
    if within is None or is_remote(root) or Path(root) in user_folders():
        return None
    real = os.path.realpath(within)
    return real if _is_inside(root, real) or _is_inside(root, os.path.abspath(within)) else None


def _is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


class _Walk:
    """One scan. It walks real paths, so that a folder with two links to it is seen once."""

    def __init__(self, cache: str) -> None:
        self.cache = cache
        self.seen = {os.path.join(cache, "sources")}  # unpacked archives, should a root hold the cache
        self.problems: list[Problem] = []
        self.recent: list[tuple[int, int]] = []
        self.lately = time.time_ns() - 2 * _SECOND
        self.source = self.top = ""
        self.fence: str | None = None
        self.links: deque[tuple[str, str]] = deque()

    def root(self, root: str, source: str, fence: str | None) -> Iterator[Entry]:
        self.source, self.fence = source, fence
        if not is_remote(root) and not os.path.exists(root):
            remedy = "Name a folder of skills, a catalogue file, a zip file or a git URL."
            raise InputError("does not exist", remedy, root)
        real = root if is_remote(root) else self.follow(root)
        if real is None:
            return
        if is_remote(root) or (root.lower().endswith(".zip") and os.path.isfile(real)):
            from skillsift.catalog.archives import unpack

            root = real = self.fence = os.path.realpath(unpack(root, Path(self.cache)))
        if os.path.isdir(real):
            yield from self.tree(real, os.path.basename(root))
        elif (folder := _own_folder(root)) != root:
            self.top = os.path.realpath(folder)
            yield from self.skill(os.path.basename(folder), self.listing(self.top))
        elif not root.lower().endswith(DATA_SUFFIXES):
            remedy = "Name a folder, a SKILL.md, a zip file, or a JSON, JSONL or YAML catalogue."
            raise InputError("is not a kind of file that holds skills", remedy, root)
        elif real not in self.seen:
            self.seen.add(real)
            yield Entry(source, os.path.basename(root), root, self.stamp(os.stat(real)))

    def tree(self, top: str, name: str) -> Iterator[Entry]:
        self.top = top
        is_skill = any(os.path.isfile(os.path.join(top, file)) for file in ("SKILL.md", *MANIFESTS))
        self.links.append((top, name if is_skill else ""))
        while self.links:  # links come last, so that a skill keeps the place where it really is
            pending = [(*self.links.popleft(), False)]
            while pending:
                path, place, in_skill = pending.pop()
                listing = self.listing(path)
                if len(listing) == 1 and (file := listing.get("skill.md")):  # the common case, made quick
                    if status := self.status(file):
                        yield Entry(self.source, place or name, file.path, file.name + self.stamp(status))
                    continue
                is_skill = not listing.keys().isdisjoint(MANIFESTS)
                if is_skill:
                    yield from self.skill(place or name, listing)
                elif not in_skill:
                    yield from self.catalogues(place, listing)
                pending += [
                    (*below, in_skill or is_skill) for below in self.subfolders(place, listing, is_skill)
                ]

    def listing(self, path: str) -> _Listing:
        """A folder's items by lower-case name; none for a folder seen before, or a virtual environment."""
        if path in self.seen:
            return {}
        self.seen.add(path)
        listing: _Listing = {}
        try:
            for item in os.scandir(path):
                key = item.name.lower()
                if key in listing:  # two names that differ only in case: the upper-case one keeps the key
                    listing[key], item = sorted((listing[key], item), key=lambda twin: twin.name)
                    key = f"{item.name}/"
                listing[key] = item
        except OSError as error:
            self.unreadable(path, error)
        return {} if "pyvenv.cfg" in listing else listing

    def subfolders(self, place: str, listing: _Listing, is_skill: bool) -> Iterator[tuple[str, str]]:
        for key in sorted(listing):
            item = listing[key]
            if key in _SKIPPED or (is_skill and (key in _RESOURCES or key in _SIDECARS)):
                continue
            below = f"{place}/{item.name}" if place else item.name
            if item.is_symlink():
                self.link(item.path, below)
            elif item.is_dir() and below.count("/") < MAX_DEPTH:
                yield item.path, below
            elif item.is_dir():
                self.report(item.path, f"is more than {MAX_DEPTH} folders deep", "Move its skills higher up.")

    def link(self, path: str, place: str) -> None:
        if os.path.isfile(path):
            return
        real = self.follow(path)
        if real and os.path.isdir(real) and not _is_inside(self.top, real):  # a link upward is a loop
            self.links.append((real, place))

    def skill(self, place: str, listing: _Listing) -> Iterator[Entry]:
        files = [listing[key] for key in sorted(_SIDECARS.intersection(listing))]
        for key in _SIDECAR_FOLDERS:
            if key in listing and os.path.isdir(folder := listing[key]):
                if folder.is_symlink() and not self.follow(folder.path):
                    return
                files += self.data_files(folder.path)
        stamps = []
        for file in files:
            if not (status := self.status(file)):
                return
            stamps.append(file.name + self.stamp(status))
        for key in MANIFESTS:
            if key in listing:
                yield Entry(self.source, place, listing[key].path, " ".join(stamps))
                return

    def data_files(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            items = sorted(os.scandir(folder), key=lambda item: item.name)
        except OSError as error:
            self.unreadable(folder, error)
            return []
        return [item for item in items if item.name.lower().endswith(DATA_SUFFIXES) and os.path.isfile(item)]

    def catalogues(self, place: str, listing: _Listing) -> Iterator[Entry]:
        for key in sorted(listing):
            file = listing[key]
            if not key.endswith(DATA_SUFFIXES) or key.startswith(_NO_CATALOGUES) or not os.path.isfile(file):
                continue
            real = os.path.realpath(file) if file.is_symlink() else file.path
            if real not in self.seen and (status := self.status(file)) and self.may_describe_skills(real):
                self.seen.add(real)
                below = f"{place}/{file.name}" if place else file.name
                yield Entry(self.source, below, file.path, self.stamp(status))

    def may_describe_skills(self, path: str) -> bool:
        """Leave other data out, lest each change to it look like a change to the library."""
        try:
            with open(path, "rb") as stream:
                head = stream.read(1 << 16).replace(b"\0", b"").lower()
        except OSError as error:
            self.unreadable(path, error)
            return False
        return b"description" in head or os.path.basename(path) == "corpus.jsonl"

    def status(self, file: os.DirEntry[str]) -> os.stat_result | None:
        if file.is_symlink() and not self.follow(file.path):
            return None
        try:
            status = file.stat()
        except OSError as error:
            self.unreadable(file.path, error)
            return None
        if stat.S_ISREG(status.st_mode):
            return status
        self.report(file.path, "is not a regular file", "Replace it with one, or rename it.")
        return None

    def follow(self, path: str) -> str | None:
        """Where a link leads, if it leads anywhere that may be read."""
        real = os.path.realpath(path)
        if self.fence and not _is_inside(real, self.fence):
            remedy = "If you trust it, name the folder with --skills or in your own settings file."
            self.report(path, f"is a link that leads out of {self.fence}", remedy)
        elif not os.path.exists(real):
            self.report(path, "is a link that leads nowhere", "Point it at a skill, or remove it.")
        else:
            return real
        return None

    def stamp(self, status: os.stat_result) -> str:
        modified, changed = status.st_mtime_ns, status.st_ctime_ns
        if modified > self.lately or changed > self.lately:
            self.recent.append((modified, changed))
        return f":{status.st_size:x}.{modified:x}.{changed:x}.{status.st_ino:x}"

    def settle(self) -> None:
        """Outwait the file system's clock tick, in which a second edit would leave a stamp unchanged."""
        now, wait = time.time_ns(), 0
        for modified, changed in self.recent:
            tick = 20_000_000 if modified % _SECOND or changed % _SECOND else 2 * _SECOND
            wait = max(wait, *(then + tick - now if then <= now else 0 for then in (modified, changed)))
        if wait:
            time.sleep(wait / _SECOND)

    def is_printable(self, entry: Entry) -> bool:
        try:
            "".join(entry).encode()
        except UnicodeError:
            self.report(entry.path, "has a path that is not UTF-8", "Rename the folder or file.")
            return False
        return True

    def unreadable(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):  # else deleted during the scan
            self.report(path, f"cannot be read ({error.strerror})", "Check its permissions.")

    def report(self, path: str, cause: str, remedy: str) -> None:
        self.problems.append(Problem(path.encode(errors="replace").decode(), cause, remedy))
