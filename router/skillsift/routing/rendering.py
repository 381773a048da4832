"""Skills as a prompt block and as tool definitions."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import deepcopy
from html import escape
from typing import Any, Literal, Self, get_args

from skillsift.catalog.skill import Skill
from skillsift.encoding.terms import estimate_tokens
from skillsift.errors import InputError

Api = Literal["openai", "openai-responses", "anthropic", "mcp"]

LISTING_BUDGET = 2_000
INSTRUCTIONS_BUDGET = 16_000

_ASK = "The request does not say enough to choose among these skills. Ask the user what they want done."
_SHORTEST_DESCRIPTION = 80  # characters; below this, a skill is left out instead
_ENTRY_TOKENS = 20  # of the tags round one skill
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


class Prompt(str):
    """A string that also knows what it costs. Token counts are estimates."""

    tokens: int
    tokens_saved: int  # beside listing the name and description of every eligible skill

    @classmethod
    def of(cls, text: str, without_routing: int) -> Self:
        block = cls(text)
        block.tokens = estimate_tokens(text)
        block.tokens_saved = max(without_routing - block.tokens, 0)
        return block


def prompt(
    skills: Sequence[Skill], unclear: bool, budget: int | None, instructions: bool, listing: tuple[int, int]
) -> Prompt:
    """To fit the budget, it gives up whole instructions, then descriptions' ends, then the last skills."""
    limit = (INSTRUCTIONS_BUDGET if instructions else LISTING_BUDGET) if budget is None else budget
    without_routing = listing[0] * _ENTRY_TOKENS + listing[1]

    def block(count: int, length: int | None = None, bodies: Sequence[int] = ()) -> str:
        entries = [_entry(skill, length, place in bodies) for place, skill in enumerate(skills[:count])]
        lines = ["<available_skills>", *entries, "</available_skills>", *([_ASK] if unclear else [])]
        return "\n".join(lines) if count else ""

    def is_over(text: str) -> bool:
        return estimate_tokens(text) > limit

    if is_over(block(len(skills))):
        count = bisect_left(
            range(1, len(skills) + 1), True, key=lambda n: is_over(block(n, _SHORTEST_DESCRIPTION))
        )
        length = bisect_left(range(1, 4 * limit), True, key=lambda n: is_over(block(count, n)))
        return Prompt.of(block(count, length), without_routing)
    bodies: list[int] = []
    for place in range(len(skills) if instructions else 0):
        if not is_over(block(len(skills), None, [*bodies, place])):
            bodies.append(place)
    return Prompt.of(block(len(skills), None, bodies), without_routing)


def _entry(skill: Skill, length: int | None, with_body: bool) -> str:
    description = " ".join(f"{skill.description} {skill.when_to_use}".split())
    if length is not None and len(description) > length:
        description = f"{description[:length]}…"
    parts = {
        "name": skill.name,
        "description": description,
        "location": str(skill.path) if skill.folder else "",
        "instructions": skill.body if with_body else "",
    }
    inner = (
        f"<{tag}>{escape(_CONTROL.sub('', text), quote=False)}</{tag}>" for tag, text in parts.items() if text
    )
    return f"<skill>{''.join(inner)}</skill>"


def tool(skill: Skill, name: str, api: Api) -> dict[str, Any]:
    schema = {"type": "object", "properties": {}} | deepcopy(skill.input_schema or {})
    about = {"name": name, "description": skill.description}
    match api:
        case "openai":
            return {"type": "function", "function": about | {"parameters": schema}}
        case "openai-responses":
            return {"type": "function", **about, "parameters": schema, "strict": False}
        case "anthropic":
            return about | {"input_schema": schema}
        case "mcp":
            return about | {"inputSchema": schema}
    raise InputError(f"{api!r} is not a tool format", f"Use one of: {', '.join(get_args(Api))}.")


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """For notebooks. The class keeps Jupyter from reading dollar signs as mathematics."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{escape(str(cell))}</{tag}>' for cell in cells)
            + "</tr>"
        )

    body = "".join(line("td", row) for row in rows)
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>" if body else ""
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p>{table}</div>'
