"""skillsift list"""

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library, check_spelling
from skillsift.cli.output import print_json, print_table, shorten
from skillsift.routing.access import Access

_SHOWN = {"name", "id", "description", "category", "tags", "tier", "status", "version", "path"}


def command(
    *, category: tuple[str, ...] | None = None, json: Json = False, library: Library = DEFAULT_LIBRARY
) -> None:
    """List the skills.

    Args:
        category: Only those of this category. Repeatable.
    """
    router = library.router(keywords_only=True)
    access = Access(categories=category, beta=True)
    check_spelling(access, router)
    skills = router.visible(access)
    if json:
        listed = [skill.model_dump(mode="json", include=_SHOWN) for skill in skills]
        print_json({"skills": listed, "problems": [problem._asdict() for problem in router.problems]})
        return
    rows = []
    for skill in skills:
        marks = "".join(
            f" ({mark})" for mark in (skill.tier, skill.status) if mark not in ("on_demand", "stable")
        )
        rows.append((router.skills.label(skill.id) + marks, skill.category, shorten(skill.description, 70)))
    print_table(("skill", "category", "description"), rows)
