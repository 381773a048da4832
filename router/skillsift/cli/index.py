"""skillsift index"""

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_text


def command(
    *, language: tuple[str, ...] | None = None, json: Json = False, library: Library = DEFAULT_LIBRARY
) -> None:
    """Build or refresh the index.

    Args:
        language: Also prepare for requests in this language, such as zh. Repeatable.
    """
    router = library.router(languages=language)
    if failure := router.store.failure:
        raise failure
    if json:
        problems = [problem._asdict() for problem in router.problems]
        print_json({"skills": len(router.skills), "index": str(router.store.folder), "problems": problems})
        return
    for problem in router.problems:
        print_text(problem)
    print_text(
        f"{len(router.skills):,} skills, {len(router.problems):,} problems. The index is in {router.store.folder}"
    )
