"""Signals to probabilities."""

from typing import NamedTuple

import numpy as np

from skillsift.encoding.encoder import Floats
from skillsift.routing.calibration import Calibration
from skillsift.routing.signals import Signals


class Verdict(NamedTuple):
    shares: Floats  # for each candidate: the chance that it is needed, given that some skill is
    confidence: float  # the chance that some skill is
    threshold: float
    floor: float


def fuse(signals: Signals, calibration: Calibration) -> Verdict:
    weights = np.array([4, 1, 2, 8 if signals.vectors is not None else 20]) * [
        *[calibration.vectors] * 3,
        calibration.keywords,
    ]
    logits = signals.values @ weights
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = odds / odds.sum(axis=1, keepdims=True)
    shares[1:] *= 0.5
    confidence = 1 / (1 + np.exp(7 - logits.max()))
    return Verdict(
        shares.max(axis=0),
        float(confidence),
        0.5 if calibration.threshold is None else calibration.threshold,
        0.02,
    )
