"""Measuring a model on the fixed texts in probes.yaml."""

from pathlib import Path

import numpy as np

from skillsift.encoding.encoder import Backend, Landmarks, unit
from skillsift.files import read_data

_PROBES = read_data(Path(__file__).with_suffix(".yaml"))

PAIRS: list[tuple[str, str]] = list(_PROBES["pairs"].items())  # a request, and a skill that serves it
TEXTS: list[str] = [*(text for pair in PAIRS for text in pair), *_PROBES["awkward"]]  # to check a conversion


def survey(backend: Backend) -> Landmarks:
    requests, skills = zip(*PAIRS, strict=True)
    cosines = unit(backend(requests, "query")) @ unit(backend(skills, "document")).T
    own = np.eye(len(cosines), dtype=bool)
    small_talk = unit(backend(_PROBES["small_talk"], "query"))
    return Landmarks(float(cosines[~own].mean()), float(cosines[own].mean()), small_talk)
