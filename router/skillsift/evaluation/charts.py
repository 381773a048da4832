"""Drawing as SVG. Labels stay text, so the viewer's own fonts show any script."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from skillsift.evaluation.tables import Table, one_line
from skillsift.files import replacing

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's, for any eye
INK, FAINT, GRID = "#1f2933", "#616e7c", "#e4e7eb"

Point = tuple[float, float]


@dataclass(frozen=True, repr=False)
class Plot:
    """Jupyter shows it. `table` holds the figures behind it."""

    svg: str
    table: Table

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as stream:
            stream.write(self.svg.encode())

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_svg_(self) -> str:
        return self.svg


class Canvas:
    """Shapes in pixels, from the top left."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._shapes: list[str] = []

    def add(self, tag: str, text: str = "", tip: str = "", **attributes: object) -> None:
        written = " ".join(
            f'{name.replace("_", "-")}="{_attribute(value)}"' for name, value in attributes.items()
        )
        title = f"<title>{escape(one_line(tip))}</title>" if tip else ""
        self._shapes.append(f"<{tag} {written}>{title}{escape(one_line(text))}</{tag}>")

    def text(
        self, x: float, y: float, text: str, anchor: str = "middle", turn: int = 0, **style: object
    ) -> None:
        place = f"translate({x:.1f} {y:.1f}) rotate({turn})"
        self.add(
            "text", text, "", transform=place, text_anchor=anchor, dy="0.35em", **{"fill": FAINT} | style
        )

    def line(self, points: Iterable[Point], colour: str, width: float = 2, dashed: bool = False) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        dashes = "5 4" if dashed else "none"
        self.add(
            "polyline", points=path, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes
        )

    def dot(self, point: Point, colour: str, radius: float = 4, tip: str = "") -> None:
        self.add("circle", tip=tip, cx=point[0], cy=point[1], r=radius, fill=colour)

    def legend(self, x: float, y: float, names: Iterable[str]) -> None:
        for place, name in enumerate(names):
            self.dot((x + 4, y + 18 * place), colour_of(place))
            self.text(x + 14, y + 18 * place, name, "start", fill=INK)

    def plot(self, table: Table) -> Plot:
        self.text(12, 18, table.title, "start", fill=INK, font_size=14, font_weight=600)
        width, height = round(self.width), round(self.height)
        return Plot(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" font-size="12" role="img" '
            f'aria-label="{escape(table.title)}"><rect width="100%" height="100%" fill="#fff"/>'
            f"{''.join(self._shapes)}</svg>",
            table,
        )


class Axes(Canvas):
    """A canvas with a grid from 0 to `top` on each side. `at` takes values to pixels."""

    def __init__(self, across: str, up: str, top: Point = (1, 100)) -> None:
        super().__init__(500, 340)
        self._top = top
        for step in range(6):
            x, y = top[0] * step / 5, top[1] * step / 5
            self.line([self.at(x, 0), self.at(x, top[1])], GRID, 1)
            self.line([self.at(0, y), self.at(top[0], y)], GRID, 1)
            self.text(self.at(x, 0)[0], self.height - 38, f"{x:g}")
            self.text(50, self.at(0, y)[1], f"{y:g}", "end")
        middle = self.at(top[0] / 2, top[1] / 2)
        self.text(middle[0], self.height - 16, across)
        self.text(16, middle[1], up, turn=-90)

    def at(self, x: float, y: float) -> Point:
        return 60 + (self.width - 80) * x / self._top[0], 46 + (self.height - 98) * (1 - y / self._top[1])


def colour_of(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def text_width(labels: Sequence[str]) -> float:
    """Enough pixels for the widest label."""
    from rich.cells import cell_len

    return 7.0 * max(map(cell_len, labels), default=0)


def _attribute(value: object) -> str:
    return f"{value:.2f}" if isinstance(value, float) else escape(str(value))
