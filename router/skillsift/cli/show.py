"""skillsift show"""

from json import dumps

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_table, print_text


def command(name: str, /, *, json: Json = False, library: Library = DEFAULT_LIBRARY) -> None:
    """Show one skill.

    Args:
        name: Its name or its id.
    """
    skill = library.router(keywords_only=True).skill(name)
    if json:
        print_json(skill.model_dump(mode="json"))
        return
    facts = skill.model_dump(mode="json", exclude_defaults=True, exclude={"body", "front_matter", "folder"})
    print_table(("", ""), [(field, _as_text(value)) for field, value in facts.items()])
    if skill.body:
        print_text(f"\n{skill.body}")


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(_as_text, value))
    return value if isinstance(value, str) else dumps(value, ensure_ascii=False)
