"""skillsift route"""

import codecs
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library, check_spelling
from skillsift.cli.output import print_json, print_table, print_text, shorten
from skillsift.errors import InputError
from skillsift.routing.access import Access
from skillsift.routing.rendering import Api, Prompt
from skillsift.routing.request import MAX_CHARACTERS
from skillsift.routing.selection import Match, Selection


def command(
    text: str | None = None,
    /,
    *,
    file: Path | None = None,
    k: Annotated[int, Parameter(name=["-k", "--k"])] = 5,
    history: tuple[str, ...] = (),
    allow: tuple[str, ...] | None = None,
    enable: tuple[str, ...] = (),
    category: tuple[str, ...] | None = None,
    beta: bool = False,
    rank: bool = False,
    explain: bool = False,
    why: str | None = None,
    prompt: bool = False,
    instructions: bool = False,
    budget: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    tools: Api | None = None,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Pick the skills for a request.

    Args:
        text: The request. Without it, standard input is read.
        file: Requests to route: one a line, or a cases file. With --json, each answer is one line.
        k: The most skills to pick (5).
        history: An earlier request of the conversation. Repeatable, oldest first.
        allow: Pick only among these skills. Repeatable; patterns such as 'pdf-*' work.
        enable: A manual skill that may be picked. Repeatable.
        category: Pick only within this category. Repeatable.
        beta: Include skills in beta.
        rank: Give the full top k, even where nothing fits.
        explain: Show why each skill was or was not chosen.
        why: Explain this one skill, however far it is from being chosen.
        prompt: Print the block for a system prompt.
        instructions: Print that block with each skill's instructions.
        budget: The most tokens for that block.
        tools: Print tool definitions in this format.
    """
    if file and (text is not None or history or why):
        raise InputError(
            "--file cannot be combined with a request, --history or --why", "Give one or the other."
        )
    requests = _from_file(file) if file else [_from_input() if text in (None, "-") else str(text)]
    router, access = library.router(), Access(allow, enable, category, beta)
    check_spelling(access, router)
    if why:
        match = router.explain(requests[0], why, history=history, access=access)
        print_json(match.as_dict(explain=True)) if json else print_text("\n".join(_explained(match)))
        return
    selections = (
        router.route_many(requests, k, access=access, abstain=not rank)
        if file
        else [router.route(requests[0], k, history=history, access=access, abstain=not rank)]
    )
    for selection in selections:
        block = selection.prompt(budget, instructions=instructions) if prompt or instructions else None
        if tools:
            print_json(selection.tools(tools), indent=None if file else 2)
        elif json:
            asked = {"request": selection.request} if file else {}
            print_json(asked | _as_dict(selection, block, explain), indent=None if file else 2)
        elif block is not None:
            _print_prompt(block)
        elif file and not explain:
            print_text(f"{shorten(selection.request, 60)}\t{selection.outcome}\t{' '.join(selection.names)}")
        else:
            _print_selection(selection, explain)


def _from_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("There is no request", 'Give one, as in: skillsift route "merge these PDFs"')
    raw = sys.stdin.buffer.read(4 * MAX_CHARACTERS + 8)
    # UTF-8 whatever the locale. What is not comes from Windows: a redirected file, or a Chinese console.
    is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-8-sig", "utf-16" if is_wide else "gb18030"):
        with suppress(UnicodeDecodeError):
            return raw.decode(encoding)
    return raw.decode("utf-8-sig", errors="replace")


def _from_file(path: Path) -> list[str]:
    from skillsift.catalog.cases import load_requests

    return load_requests(path)


def _as_dict(selection: Selection, block: Prompt | None, explain: bool) -> dict[str, object]:
    facts = selection.as_dict(explain=explain)
    if block is None:
        return facts
    return facts | {"prompt": block, "tokens": block.tokens, "tokens_saved": block.tokens_saved}


def _print_prompt(block: Prompt) -> None:
    if block:
        print_text(block)
    print(
        f"About {block.tokens:,} tokens, {block.tokens_saved:,} fewer than listing every skill.",
        file=sys.stderr,
    )


def _print_selection(selection: Selection, explain: bool) -> None:
    if explain:
        print_text(f"{shorten(selection.request)}\n{selection.outcome}: {selection.reason}")
        for mark, matches in (("+", selection.matches), ("-", selection.passed_over)):
            for match in matches:
                print_text(f"\n{mark} " + "\n".join(_explained(match)))
        return
    if selection.outcome != "match":
        print_text(f"{'Ask the user' if selection else 'No skill fits'}: {selection.reason}.")
    if selection:
        rows = [(match.name, f"{match.score:.2f}", shorten(match.skill.description)) for match in selection]
        print_table(("skill", "score", "description"), rows)
    if selection.always:
        print_text(f"Always: {', '.join(skill.name for skill in selection.always)}")


def _explained(match: Match) -> Iterator[str]:
    evidence = match.evidence
    yield f"{match.name}  {match.score:.2f}  {evidence.reason}"
    facts = {
        "terms": ", ".join(evidence.terms),
        "tags": ", ".join(evidence.tags),
        "passage": shorten(evidence.passage, 100),
        "not for": shorten(evidence.not_for, 100),
        "signals": ", ".join(f"{name} {score:.2f}" for name, score in evidence.scores.items() if score),
    }
    yield from (f"    {name:8} {fact}" for name, fact in facts.items() if fact)
