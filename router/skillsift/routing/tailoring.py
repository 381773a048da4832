"""What an owner adds to a library: edits, feedback and calibration, from files or tried in memory."""

from dataclasses import dataclass, replace
from pathlib import Path

from skillsift.catalog.case import Case
from skillsift.catalog.overlay import Edit, read_overlay
from skillsift.errors import InputError, Problem, UnknownSkillError
from skillsift.index.library import Library
from skillsift.routing.calibration import Calibration
from skillsift.routing.feedback import Lessons
from skillsift.settings import Settings


@dataclass(frozen=True)
class Tailoring:
    edits: tuple[tuple[str, Edit], ...] = ()
    cases: tuple[Case, ...] = ()
    calibration: Calibration | None = None
    problems: tuple[Problem, ...] = ()

    @classmethod
    def read(cls, settings: Settings) -> Tailoring:
        edits = read_overlay(settings.overlay) if settings.overlay.is_file() else {}
        cases, problems = _feedback(settings.feedback) if settings.feedback.exists() else ([], [])
        return cls(
            tuple(edits.items()), tuple(cases), Calibration.read(settings.calibration), tuple(problems)
        )

    def read_again(self, settings: Settings) -> Tailoring:
        """As `read`, but a file that is now broken leaves things as they were."""
        try:
            return self.read(settings)
        except InputError as error:
            return replace(self, problems=(error.problem,))

    def then(self, later: Tailoring) -> Tailoring:
        calibration = later.calibration or self.calibration
        return Tailoring(self.edits + later.edits, self.cases + later.cases, calibration, self.problems)

    def apply(self, library: Library, settings: Settings) -> tuple[Library, Lessons, list[Problem]]:
        """A skill that is named but gone is a problem, and stops nothing."""
        edits, problems = [], []
        for name, edit in self.edits:
            try:
                edits.append((library.row(name), edit))
            except UnknownSkillError as error:
                problems.append(error.problem._replace(file=str(settings.overlay)))
        lessons = Lessons(self.cases, library)
        problems += [
            error.problem._replace(file=str(settings.feedback)) for error in lessons.unknown.values()
        ]
        return library.edited(edits).taught(lessons.examples), lessons, problems


def stamps(settings: Settings) -> list[tuple[int, int, int] | None]:
    """Differs once one of the owner's files has changed."""
    return [_stamp(path) for path in (settings.overlay, settings.feedback, settings.calibration)]


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_ctime_ns, status.st_mtime_ns


def _feedback(path: Path) -> tuple[list[Case], list[Problem]]:
    from skillsift.catalog.cases import salvage_cases

    return salvage_cases(path)
