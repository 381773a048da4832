"""A first file of cases, for an owner who has none."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, ModelError
from skillsift.evaluation.answers import Ask, json_in, strings
from skillsift.evaluation.tables import one_line
from skillsift.progress import working
from skillsift.routing.router import Router

_NEIGHBOURS = 2
_PLAIN = 3  # requests for each skill, beside one for each neighbour
_DESCRIPTION = 1500  # characters, for a model

_HEAD = """\
# Cases for `skillsift eval --cases THIS_FILE`.
# Write a request between the quotes, as a user would word it, and take the '# ' off its line.
# Real requests are best: one that repeats a description proves little.
"""
_DRAFTED = (
    "# The requests that are filled in are model-labelled. Read them, and mend or drop the wrong ones.\n"
)
_TAIL = """
# Requests that need no skill: small talk, and subjects that the library does not cover.
# - {"request": "", "kind": "negative"}
# - {"request": "", "kind": "negative"}

# A request that is too vague to act on, such as "handle this file".
# - {"request": "", "kind": "boundary"}
"""
_PROMPT = """You are writing test requests for a router that picks skills for an AI agent.

The skill: {skill}
Similar skills: {neighbours}

Write requests as real users type them: varied, specific, in the language of the skill's description,
and without the skill's name or the description's wording. Answer with JSON alone, in this shape:
{{"requests": [{count} requests that need the skill],
 "near_misses": [for each similar skill in turn, a request that sounds like it but needs the skill]}}"""

_log = logging.getLogger("skillsift")


def draft_cases(router: Router, names: Iterable[str] = (), ask: Ask | None = None) -> str:
    """YAML with slots for these skills (by default all) and their nearest neighbours. `ask` fills them in."""
    skills = [router.skill(name) for name in names] or [
        each for each in router.skills if each.tier != "always"
    ]
    if not skills:
        raise InputError("There are no skills to draft cases for", "Name a folder of them with --skills.")
    parts = [_HEAD + (_DRAFTED if ask else "")]
    with working(True, "Drafting cases", len(skills)) as advance:
        for place, skill in enumerate(skills):
            neighbours = _neighbours(router, skill)
            try:
                drafted = _drafted(ask, skill, neighbours) if ask else {}
            except ModelError as error:
                if not place:
                    raise
                _log.warning("%s The slots from %s on are left blank.", error, skill.name)
                ask, drafted = None, {}  # what the model has written so far is kept
            parts.append("".join(f"{line}\n" for line in _section(router, skill, neighbours, drafted)))
            advance(1)
    return "\n".join(parts) + _TAIL


def _neighbours(router: Router, skill: Skill) -> list[Skill]:
    near = router.rank(one_line(skill.description or skill.name, _DESCRIPTION), _NEIGHBOURS + 1)
    return [match.skill for match in near if match.id != skill.id][:_NEIGHBOURS]


def _drafted(ask: Ask, skill: Skill, neighbours: Sequence[Skill]) -> dict[str, Any]:
    def described(each: Skill) -> str:
        return json.dumps(
            {"name": each.name, "description": each.description[:_DESCRIPTION]}, ensure_ascii=False
        )

    similar = ", ".join(map(described, neighbours)) or "none"
    found = json_in(ask(_PROMPT.format(skill=described(skill), neighbours=similar, count=_PLAIN)), "{")
    if isinstance(found, dict) and strings(found.get("requests")):
        return found
    _log.warning("The model's answer for %s holds no requests, so its slots are left blank.", skill.name)
    return {}


def _section(
    router: Router, skill: Skill, neighbours: Sequence[Skill], drafted: dict[str, Any]
) -> Iterator[str]:
    label = router.skills.label(skill.id)
    yield f"# {one_line(f'{label}: {skill.description}', 200)}"
    for request in strings(drafted.get("requests")) or [""] * _PLAIN:
        yield _slot(request, expect=[label])
    near_misses = strings(drafted.get("near_misses"))
    for place, neighbour in enumerate(neighbours):
        other = router.skills.label(neighbour.id)
        yield f"#   {one_line(f'Needs {label}, but sounds like {other}: {neighbour.description}', 160)}"
        yield _slot(near_misses[place] if place < len(near_misses) else "", expect=[label], reject=[other])


def _slot(request: str, **labels: list[str]) -> str:
    """One line of JSON, which is YAML too. A blank one is a comment, so that a half-filled file loads."""
    record = {"request": one_line(request), **labels}
    line = json.dumps(record, ensure_ascii=False)
    return f"{'' if record['request'] else '# '}- {line if line.isprintable() else json.dumps(record)}"
