"""Measuring a model on the fixed texts in probes.yaml."""

from pathlib import Path

import numpy as np

from skillsift.encoding.encoder import Backend, Landmarks, unit
from skillsift.files import read_data

_PROBES = read_data(Path(__file__).with_suffix(".yaml"))
_REQUESTS, _SKILLS = list(_PROBES["pairs"]), list(_PROBES["pairs"].values())

TEXTS: list[str] = [*_REQUESTS, *_SKILLS, *_PROBES["awkward"]]  # for checking a conversion


def survey(backend: Backend) -> Landmarks:
    cosines = unit(backend(_REQUESTS, "query")) @ unit(backend(_SKILLS, "document")).T
    own = np.eye(len(cosines), dtype=bool)
    small_talk = unit(backend(_PROBES["small_talk"], "query"))
    return Landmarks(float(cosines[~own].mean()), float(cosines[own].mean()), small_talk)
