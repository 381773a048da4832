"""Array steps that both indexes share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]


def find(wanted: NDArray[Any], among: NDArray[Any]) -> Rows:
    """For each wanted value, a place where `among` holds it, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among, kind="stable")
    places = order[np.minimum(among.searchsorted(wanted, sorter=order), len(among) - 1)]
    return np.asarray(np.where(among[places] == wanted, places, -1))


def spans(starts: Rows, lengths: Rows) -> Rows:
    """The ranges that begin at `starts`, one after another."""
    ends = lengths.cumsum()
    shifts: Rows = (starts - ends + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))
