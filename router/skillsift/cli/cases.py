"""skillsift cases"""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_text
from skillsift.errors import InputError
from skillsift.files import replacing

command = App(name="cases", help="Start a file of cases.")


@command.command
def draft(
    *names: str,
    output: Annotated[Path, Parameter(name=["-o", "--output"], allow_leading_hyphen=True)] = Path(
        "cases.yaml"
    ),
    llm: bool = False,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Write a file of cases to fill in, for each skill and its nearest neighbours.

    Args:
        names: The skills to draft for. Without any, all of them.
        output: The new file (cases.yaml), or - for standard output.
        llm: Have the chat model of your settings write the requests. It is sent the skills' descriptions.
    """
    from skillsift.encoding.chat import Chat
    from skillsift.evaluation.drafts import draft_cases

    printed = str(output) == "-"
    if not printed and output.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("would hold YAML", "Give it the suffix .yaml.", output)
    if not printed and output.exists():
        raise InputError("exists already", "Name a new file with --output.", output)
    ask = Chat.from_settings(library.settings()).ask if llm else None
    text = draft_cases(library.router(), names, ask)
    if not printed:
        with replacing(output) as stream:
            stream.write(text.encode())
    if json:
        print_json({"file": None if printed else str(output), "text": text})
    elif printed:
        print_text(text.rstrip())
    else:
        print_text(
            f"Wrote {output}. {'Check it' if llm else 'Fill it in'}, then: skillsift eval --cases {output}"
        )


@command.command
def schema() -> None:
    """Print the JSON Schema of a file of cases, for an editor."""
    from skillsift.catalog.cases import cases_schema

    print_json(cases_schema())
