"""The project that a prompt belongs to: its folders, its settings and its skills."""

import os
from argparse import ArgumentError, ArgumentParser
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from skillsift.catalog.discovery import DATA_SUFFIXES, MANIFESTS
from skillsift.catalog.roots import host_roots, project_folders
from skillsift.errors import InputError
from skillsift.settings import Settings, settings_file

_FOLDERS_SEARCHED = 200  # for a first skill; a larger tree is taken to hold one

_FLAGS = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
_FLAGS.add_argument("--skills", action="append")
_FLAGS.add_argument("--model")
_FLAGS.add_argument("--keywords-only", action="store_true", default=None)


class Project(NamedTuple):
    settings: Settings  # with its roots under `skills`
    folders: list[Path]  # from its top down to where the agent works

    @classmethod
    def of(cls, folder: Path, flags_folder: Path, flags: Sequence[str]) -> Project:
        folders, given = enclosing(folder), options(flags, flags_folder)
        here = folders[-1]
        settings = Settings.load(here, **given)
        own = folders
        if is_marked := bool(settings_file(settings.project)):
            own = [each for each in (*reversed(here.parents), here) if each.is_relative_to(settings.project)]
        if not settings.skills:
            roots, top = _usual_roots(own)
            # The project must hold each of its roots, since that is what keeps their links within it.
            settings = settings if is_marked or top == here else Settings.load(top, **given)
            settings = _Found(**dict(settings) | {"skills": roots})
        return cls(_without_its_own_log(settings), max(folders, own, key=len))


class _Found(Settings):
    """With roots that the hook came upon, which may be a stranger's."""

    @property
    def skills_are_trusted(self) -> bool:
        return False


def enclosing(folder: Path) -> list[Path]:
    """Where hosts look, from the top down: the repository, or outside one all below the home folder."""
    folder, home = folder.resolve(), Path.home().resolve()
    upward = list(takewhile(lambda above: above != home, (folder, *folder.parents))) or [home]
    for place, above in enumerate(upward):
        if (above / ".git").exists():
            return upward[place::-1]
    return upward[::-1] if folder.is_relative_to(home) else [folder]


def options(flags: Sequence[str], folder: Path) -> dict[str, Any]:
    """The settings that the hook's flags stand for, with their paths made absolute."""
    remedy = "The hook takes --skills PATH, --model NAME and --keywords-only."
    try:
        known, unknown = _FLAGS.parse_known_args(flags)
    except ArgumentError as error:
        raise InputError(str(error), remedy) from None
    if unknown:
        raise InputError(f"{unknown[0]!r} is not a flag of the hook", remedy)
    return Settings.layer(vars(known), folder, "")


def _usual_roots(folders: list[Path]) -> tuple[list[str], Path]:
    """The nearest `skills` folder, else the hosts' folders at every level; and the project's top."""
    upward, top = folders[::-1], folders[0]
    is_one_project = (top / ".git").exists() or settings_file(top)  # else `skills` is a neighbour
    for folder in upward if is_one_project else upward[:1]:
        if _holds_skills(folder / "skills"):
            return [str(folder / "skills")], folder
    holders = (folder for folder in folders if any(map(os.path.isdir, project_folders(folder))))
    return host_roots(upward), next(holders, top)


def _holds_skills(folder: Path) -> bool:
    """The agent works in any repository, and there `skills` is often a folder of source code."""
    for searched, (_, _, files) in enumerate(os.walk(folder, followlinks=True)):
        names = map(str.lower, files)
        if searched == _FOLDERS_SEARCHED or any(n in MANIFESTS or n.endswith(DATA_SUFFIXES) for n in names):
            return True
    return False


def _without_its_own_log(settings: Settings) -> Settings:
    """The hook sees every prompt, so a cloned project may not have them written into its files."""
    if not settings.log or os.environ.get("SKILLSIFT_LOG"):
        return settings
    return settings.model_copy(update={"log": Settings.load(settings.project.anchor).log})
