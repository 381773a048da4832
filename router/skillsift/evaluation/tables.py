"""A table that shows in a terminal, a notebook or a page. Users' text stays text in each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from skillsift.errors import InputError, install_advice
from skillsift.routing.rendering import html_table

if TYPE_CHECKING:
    from pandas import DataFrame


def one_line(text: str, width: int | None = None) -> str:
    """Without line breaks or control codes, which a terminal obeys and XML forbids."""
    from rich.cells import cell_len, set_cell_size

    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if width is None or cell_len(line) <= width else f"{set_cell_size(line, width - 1).rstrip()}…"


def data_frame(rows: Sequence[object], columns: Sequence[str] | None = None) -> DataFrame:
    try:
        from pandas import DataFrame
    except ImportError:
        raise InputError("A DataFrame needs pandas", install_advice("notebook")) from None
    return DataFrame(rows, columns=columns)


@dataclass(frozen=True, repr=False)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def first(self, count: int | None) -> Table:
        if count is None or len(self.rows) <= count:
            return self
        return Table(
            f"{self.title} (the first {count} of {len(self.rows):,})", self.header, self.rows[:count]
        )

    def cells(self) -> list[list[str]]:
        return [[_cell(value) for value in row] for row in self.rows]

    def frame(self) -> DataFrame:
        return data_frame(self.rows, self.header)

    def __repr__(self) -> str:
        from rich.cells import cell_len, set_cell_size

        lines = [list(self.header), *self.cells()]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        padded = ("  ".join(map(set_cell_size, line, widths, strict=True)).rstrip() for line in lines)
        return "\n  ".join([self.title, *padded])

    def _repr_html_(self) -> str:
        return html_table(self.title, self.header, self.cells())


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else one_line(str(value))
