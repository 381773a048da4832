"""The files that a skill brings, as far as a server may hand them out."""

import os
from pathlib import Path

from skillsift.catalog.discovery import MANIFESTS
from skillsift.catalog.skill import Skill
from skillsift.settings import Settings, user_file

MAX_FILES = 2000

_GENERATED = ("__pycache__", "node_modules")


def bundled_files(skill: Skill, settings: Settings) -> dict[str, Path]:
    """By path within the skill. Look a caller's path up here, and never join it to a folder.

    Left out are hidden files, links that lead elsewhere, other skills in subfolders, and skillsift's own
    files, which lie in a skill's folder where that is also the project's.
    """
    if skill.folder is None:
        return {}
    top = skill.folder.resolve()
    own = (settings.feedback, settings.log, settings.overlay, settings.index, settings.cache, user_file())
    private = {path.resolve() for path in own if path}
    paths: list[Path] = []
    for parent, folders, names in os.walk(top):
        here = Path(parent)
        if here != top and any(name.lower() in (*MANIFESTS, "pyvenv.cfg") for name in names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if _is_public(here / name, private))
        paths += [here / name for name in sorted(names) if _is_public(here / name, private)]
        if len(paths) >= MAX_FILES:
            break
    inside = set(paths)
    targets = {path: Path(os.path.realpath(path)) for path in paths[:MAX_FILES]}
    return {
        path.relative_to(top).as_posix(): target
        for path, target in targets.items()
        if target in inside and os.path.isfile(target)  # noqa: PTH113 (Path.is_file can raise)
    }


def _is_public(path: Path, private: set[Path]) -> bool:
    name = path.name
    is_plain = name.isprintable() and "\\" not in name  # else it can be neither sent nor put in a URI
    return is_plain and not name.startswith(".") and name not in _GENERATED and path not in private
