"""What can go wrong. Every error names its cause and a remedy, and the file where there is one."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pydantic import ValidationError


class Problem(NamedTuple):
    """Something that could not be read or done."""

    file: str
    cause: str
    remedy: str

    def __str__(self) -> str:
        where = f"{self.file}: " if self.file else ""
        return f"{where}{self.cause.rstrip('.')}. {self.remedy}".rstrip()


class SkillsiftError(Exception):
    """The root of every error that skillsift raises on purpose."""

    def __init__(self, cause: str, remedy: str = "", file: object = "") -> None:
        super().__init__(cause, remedy, str(file))
        self.problem = Problem(str(file), cause, remedy)

    def __str__(self) -> str:
        return str(self.problem)


class InputError(SkillsiftError, ValueError):
    """A file, setting or argument is not valid."""


class LimitError(InputError):
    """Input is past a stated limit of size or nesting."""


class UnknownSkillError(InputError):
    """No skill has this name, or more than one has."""


class ModelError(SkillsiftError):
    """A model or an endpoint could not be loaded or reached."""


class StorageError(SkillsiftError):
    """A file could not be written."""


def install_advice(extra: str) -> str:
    """skillsift is on no package index, so an extra comes from where the package itself did."""
    return (
        f"In a clone, run: pip install '.[{extra}]'. "
        f"Or, with the repository's URL: pip install 'skillsift[{extra}] @ git+URL'."
    )


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known words, or "" where none is near."""
    spelled = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), spelled, n=3, cutoff=0.5)
    return f"Did you mean {' or '.join(repr(spelled[name]) for name in near)}?" if near else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe(error: ValidationError) -> str:
    """Pydantic's findings on one line, each behind the field that it concerns."""
    findings = (
        (".".join(map(str, finding["loc"])), finding["msg"].removeprefix("Value error, "))
        for finding in error.errors()
    )
    return "; ".join(f"{field}: {message}" if field else message for field, message in findings)
