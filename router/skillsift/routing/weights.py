"""The fitted numbers, which eval/fit.py writes to weights.json."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from skillsift.encoding.encoder import Floats
from skillsift.encoding.models import ENGLISH

FILE = Path(__file__).with_name("weights.json")

Mode = Literal["english", "multilingual", "keywords"]


class Net:
    """Linear layers with tanh between them. Inputs are held to the range that it was fitted on."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self._low, self._high, *layers = (
            np.array(part, dtype=np.float32) for part in (stored["low"], stored["high"], *stored["layers"])
        )
        *self._hidden, self._last = [(layer[:-1], layer[-1]) for layer in layers]  # the bias is the last row

    def __call__(self, inputs: Floats) -> Floats:
        values = np.minimum(np.maximum(inputs, self._low), self._high)
        for slopes, bias in self._hidden:
            values = np.tanh(values @ slopes + bias)
        return np.asarray(values @ self._last[0] + self._last[1])


class Weights(NamedTuple):
    ranker: Net  # a view's traits -> the weight of each signal
    gate: Net  # a view's best candidate -> the log-odds that it needs a skill
    pooler: Net  # a candidate's standing in several views -> the log-odds that it is needed
    threshold: float  # the least confidence for a match
    floor: float  # the least share that is worth a place in a prompt

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Weights:
        ranker, gate, pooler = (Net(stored[name]) for name in ("ranker", "gate", "pooler"))
        return cls(ranker, gate, pooler, stored["threshold"], stored["floor"])


def mode_of(model: str | None) -> Mode:
    """A model that nothing was fitted for gets the weights that have seen the most kinds of text."""
    return "keywords" if model is None else "english" if model == ENGLISH else "multilingual"


@cache
def built_in(mode: Mode) -> Weights:
    return Weights.of(json.loads(FILE.read_bytes())[mode])
