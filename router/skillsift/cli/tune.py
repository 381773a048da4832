"""skillsift tune"""

from pathlib import Path
from typing import Literal

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_table, print_text
from skillsift.tuning.suggesting import KINDS, suggest


def command(
    *,
    cases: tuple[Path, ...] = (),
    only: tuple[Literal["tags", "examples", "not-for", "calibration"], ...] = (),
    folds: int = 5,
    apply: bool = False,
    overlay: bool = False,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Suggest changes that mend failing cases, with their gain on cases that they did not learn from.

    Args:
        cases: A file or folder of cases. Repeatable. Without it, the skills' own.
        only: Make this kind of suggestion only. Repeatable.
        folds: The parts that the cases are held out in (5). Fewer is quicker.
        apply: Write the changes.
        overlay: Put edits in the overlay file, and leave the skills' files alone.
    """
    suggestions = suggest(library.router(), cases or None, only=only or KINDS, folds=folds, progress=True)
    diff = suggestions.diff(overlay=overlay)
    written = suggestions.save(overlay=overlay) if apply else []
    if json:
        print_json(suggestions.as_dict() | {"diff": diff, "written": list(map(str, written))})
        return
    if diff:
        print_text(f"{diff}\n")
    if suggestions.steps:
        print_table(*suggestions.evidence())
    print_text(suggestions.summary)
    if suggestions:
        print_text(f"Files changed: {len(written):,}." if apply else "No file was changed: add --apply.")
