"""Markdown tables."""

from collections.abc import Iterable, Sequence


def header(titles: Sequence[str], *, left: Iterable[int] = (0,)) -> str:
    words = set(left)
    return f"{line(titles)}\n|{''.join('---|' if place in words else '--:|' for place in range(len(titles)))}"


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
