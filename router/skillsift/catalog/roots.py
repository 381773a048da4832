"""The places that skills are loaded from, and the label that each gives to its skills' ids."""

# Path.is_dir raises where a folder may not be entered.
# ruff: noqa: PTH112

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from skillsift.errors import InputError
from skillsift.settings import is_remote

_HOSTS = (".agents", ".claude", ".codex", ".cursor", ".gemini")
_USER_HOSTS = (*_HOSTS, ".openclaw", ".hermes")
_MOVED_BY = {
    ".claude": ("CLAUDE_CONFIG_DIR", ""),
    ".codex": ("CODEX_HOME", ""),
    ".gemini": ("GEMINI_CLI_HOME", ".gemini"),
}


def default_roots(project: Path) -> list[str]:
    """The project's `skills` folder, else the agent hosts' usual folders: the project's, then the user's."""
    if (project / "skills").is_dir():
        return [str(project / "skills")]
    return host_roots([project])


def host_roots(folders: Sequence[Path]) -> list[str]:
    """Those of the agent hosts' usual folders that exist: within each of `folders`, then the user's."""
    usual = [*(own for folder in folders for own in project_folders(folder)), *user_folders()]
    if found := [str(folder) for folder in dict.fromkeys(usual) if os.path.isdir(folder)]:
        return found
    remedy = "Pass --skills PATH, list folders under 'skills' in skillsift.yaml, or create ./skills."
    raise InputError("has no skills folder, and neither has any agent host", remedy, folders[0])


def project_folders(project: Path) -> list[Path]:
    """The home folder is no project: a host that was moved away from it does not read it."""
    return [] if project == Path.home() else [project / host / "skills" for host in _HOSTS]


def user_folders() -> list[Path]:
    return [host_home(host) / "skills" for host in _USER_HOSTS]


def host_home(host: str) -> Path:
    """The user's own `.claude`, `.codex` and so on, or where the host's variable has moved it."""
    variable, within = _MOVED_BY.get(host, ("", ""))
    moved = os.environ.get(variable)
    return Path(moved, within).expanduser().absolute() if moved else Path.home() / host


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def labels(roots: Sequence[str]) -> list[str]:
    """For each root, the shortest end of its path that no other root shares."""
    choices = [_endings(root) for root in roots]
    while True:
        uses = Counter(endings[0] for endings in choices)
        shared = [endings for endings in choices if uses[endings[0]] > 1 and len(endings) > 1]
        if not shared:
            return [endings[0] for endings in choices]
        for endings in shared:
            del endings[0]


def _endings(root: str) -> list[str]:
    if is_remote(root):  # the tag comes last, so that ids outlive an upgrade
        address = without_credentials(root).split("://")[-1].removeprefix("git@").replace(":", "/")
        repository, _, tag = address.partition("@")
        endings = _tails(repository.rstrip("/").removesuffix(".git").split("/"))
        return [*endings, f"{endings[0]}@{tag}", address]
    path, home = Path(root), Path.home()
    if path.parent.name.startswith(".") and path.parent.parent == home:
        return [f"~/{path.parent.name}/{path.name}"]
    endings = _tails(list(path.parts[1:]))
    return [*endings[path.parent.name in _USER_HOSTS or path in user_folders() :], path.as_posix()]


def _tails(parts: list[str]) -> list[str]:
    parts = [part for part in parts if part]
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
