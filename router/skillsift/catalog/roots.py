"""The places that skills are loaded from, and the label that each gives to its skills' ids."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from skillsift.errors import InputError
from skillsift.settings import is_remote

_HOSTS = (".agents", ".claude", ".codex", ".cursor", ".gemini")
_USER_HOSTS = (*_HOSTS, ".openclaw", ".hermes")


def default_roots(project: Path) -> list[str]:
    """The project's `skills` folder, else the agent hosts' usual folders: the project's, then the user's."""
    if (project / "skills").is_dir():
        return [str(project / "skills")]
    usual = [*(project / host / "skills" for host in _HOSTS), *user_folders()]
    if found := [str(folder) for folder in dict.fromkeys(usual) if folder.is_dir()]:
        return found
    remedy = "Pass --skills PATH, list folders under 'skills' in skillsift.yaml, or create ./skills."
    raise InputError("has no skills folder, and neither has any agent host", remedy, project)


def user_folders() -> list[Path]:
    return [Path.home() / host / "skills" for host in _USER_HOSTS]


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
    return [*endings[path.parent.name in _USER_HOSTS :], path.as_posix()]


def _tails(parts: list[str]) -> list[str]:
    parts = [part for part in parts if part]
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
