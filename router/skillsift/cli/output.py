"""Printing. Users' text stays text: never markup, and never a terminal's control codes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LONG_TABLE = 300  # rows; laying out more takes seconds


def printable(text: object) -> str:
    return _CONTROL.sub("", str(text))


def print_text(text: object = "") -> None:
    print(printable(text))


def print_json(value: object, *, indent: int | None = 2) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    print(_CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in rows]
    if title:
        print_text(title)
    if len(cells) > _LONG_TABLE:
        print("\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in [header, *cells]))
        return
    columns = (Column(Text(name), overflow="fold") for name in header)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(header))
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 120)
    with console.capture() as drawn:  # on a closed pipe, rich itself would exit with a failure
        console.print(table)
    print(drawn.get(), end="")


def shorten(text: str, length: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"
