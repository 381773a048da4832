"""skillsift index"""

import logging

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_text


def command(
    *, language: tuple[str, ...] | None = None, json: Json = False, library: Library = DEFAULT_LIBRARY
) -> None:
    """Build or refresh the index.

    Args:
        language: Also prepare for requests in this language, such as zh. Repeatable.
    """
    log = logging.getLogger("skillsift")
    log.disabled = True  # what it would mention is reported in full below
    try:
        router = library.router(languages=language)
    finally:
        log.disabled = False
    if failure := router.store.failure:
        raise failure
    if json:
        problems = [problem._asdict() for problem in router.problems]
        print_json({"skills": len(router.skills), "index": str(router.store.folder), "problems": problems})
        return
    for problem in router.problems:
        print_text(problem)
    counts = {"skill": len(router.skills), "problem": len(router.problems)}
    summary = ", ".join(f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())
    print_text(f"{summary}. The index is in {router.store.folder}")
