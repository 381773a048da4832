"""skillsift replay"""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_table, print_text, shorten
from skillsift.tuning.replaying import LAST, replay

_SHOWN = 15


def command(
    log: Path | None = None,
    /,
    *,
    last: Annotated[int, Parameter(validator=validators.Number(gte=1))] = LAST,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Route logged requests again, and show what changed and what no skill covers.

    Args:
        log: The log of decisions. Without it, the one that the settings name.
        last: How many of its last decisions to replay (10,000).
    """
    found = replay(library.router(), log, last=last)
    if found.problems:
        logging.getLogger("skillsift").warning(
            "%s Lines skipped: %d.", found.problems[0], len(found.problems)
        )
    if json:
        print_json(found.as_dict())
        return
    print_text(f"{sum(each.times for each in found.changed):,} of {found.decisions:,} decisions changed.")
    changed = [(shorten(each.request, 60), *each[1:]) for each in found.changed]
    fallen = [(each.skill, f"{each.before:.1f}%", f"{each.now:.1f}%") for each in found.fallen]
    uncovered = [
        (each.times, ", ".join(each.words), shorten(each.requests[0], 60)) for each in found.uncovered
    ]
    for title, header, rows in (
        ("Changed", ("request", "before", "now", "times"), changed),
        ("Skills whose share fell", ("skill", "before", "now"), fallen),
        ("Subjects that no skill covers", ("requests", "words", "such as"), uncovered),
    ):
        if rows:
            print_table(header, rows[:_SHOWN], f"\n{title} ({len(rows):,})")
    if found.never_chosen:
        print_text(
            f"\nNever chosen ({len(found.never_chosen):,}): {shorten(', '.join(found.never_chosen), 400)}"
        )
