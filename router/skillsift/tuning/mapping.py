"""A map of a library, on which skills that mean much the same lie close together."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from skillsift.encoding.encoder import Floats, unit
from skillsift.evaluation.charts import COLOURS, FAINT, INK, Canvas, Plot, Point, text_width
from skillsift.evaluation.tables import Table, one_line
from skillsift.routing.router import Router

_SIZE, _MARGIN = (560, 440), (30, 50)  # pixels
_LABEL = 24  # characters
_LINE = 13  # pixels
_MOST_LABELS = 300
_MOST_RELAXED = 1000  # points; each step compares every pair
_STEPS = 100


def library_map(router: Router, requests: Sequence[str] = ()) -> Plot:
    """Skills by category, with any requests among them. A point with no room for a label has a tooltip."""
    requests = [requests] if isinstance(requests, str) else list(requests)
    asked, centroids = router.embed(requests)
    places = _laid_out(unit(np.concatenate([asked, centroids]) - centroids.mean(axis=0)))
    points = [(x, y) for x, y in (places * _SIZE + _MARGIN).tolist()]
    records = router.skills.records
    common = Counter(record.category for record in records if record.category).most_common(len(COLOURS))
    colours = {category: colour for (category, _), colour in zip(common, COLOURS, strict=False)}
    labels = [f"“{one_line(request, _LABEL)}”" for request in requests] + [record.name for record in records]
    categories = [""] * len(requests) + [record.category for record in records]

    canvas = Canvas(_SIZE[0] + 340, _SIZE[1] + 80)
    for place, (x, y) in enumerate(points):
        if place < len(requests):
            canvas.add(
                "rect", tip=requests[place], x=x - 4, y=y - 4, width=8, height=8, fill="none", stroke=INK
            )
        else:
            canvas.dot((x, y), colours.get(categories[place], FAINT), tip=labels[place])
    _label(canvas, points[:_MOST_LABELS], labels)
    canvas.legend(canvas.width - 110, _MARGIN[1], colours)
    rows = [
        (label, category, *point) for label, category, point in zip(labels, categories, points, strict=True)
    ]
    return canvas.plot(Table("Map of the library", ("point", "category", "x", "y"), rows))


def _laid_out(vectors: Floats) -> Floats:
    """Places from 0 to 1: the two principal components, moved until distances match the vectors' (SMACOF)."""
    centred = vectors - vectors.mean(axis=0)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    if len(places) <= _MOST_RELAXED:
        wanted = np.maximum(1 - vectors @ vectors.T, 0)
        for _ in range(_STEPS):
            pull = wanted / np.maximum(np.linalg.norm(places[:, None] - places, axis=2), 1e-6)
            np.fill_diagonal(pull, 0)
            places = (pull.sum(axis=1, keepdims=True) * places - pull @ places) / len(places)
    return np.asarray((places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-6))


def _label(canvas: Canvas, points: Sequence[Point], labels: Sequence[str]) -> None:
    """Beside its point, or just above or below that, wherever no other label or point lies."""
    taken = [(x - 4, x + 4, y) for x, y in points]
    for (x, y), label in zip(points, labels, strict=False):
        text = one_line(label, _LABEL + 2)
        left, right = x + 7, x + 7 + text_width([text])
        for row in (y, y - _LINE, y + _LINE):
            if not any(
                left < end and start < right and abs(row - at) < _LINE - 1 for start, end, at in taken
            ):
                canvas.text(left, row, text, "start", fill=INK)
                taken.append((left, right, row))
                break
