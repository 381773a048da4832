"""From an entry to its skills, by the reader for its layout. No skill's code is imported or run."""

from pathlib import Path

from skillsift.catalog.discovery import MANIFESTS, Entry
from skillsift.catalog.folders import read_folder
from skillsift.catalog.records import read_catalogue
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, Problem


def read(entry: Entry) -> tuple[list[Skill], list[Problem]]:
    """The skills that could be read, and what could not."""
    if Path(entry.path).name.lower() not in MANIFESTS:
        return read_catalogue(entry)
    try:
        skill, problems = read_folder(entry)
    except InputError as error:
        return [], [error.problem]
    return [skill], problems
