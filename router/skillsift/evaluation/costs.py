"""What routing costs in time, and what it saves in tokens."""

from collections.abc import Sequence
from statistics import fmean
from time import perf_counter
from typing import NamedTuple

import numpy as np

from skillsift.catalog.case import Case
from skillsift.routing.access import Access
from skillsift.routing.router import Router

_TIMED = 100  # requests


class Latency(NamedTuple):
    median_ms: float
    p95_ms: float
    requests: int
    method: str

    @classmethod
    def of(cls, seconds: Sequence[float], method: str) -> Latency:
        median, p95 = np.percentile(seconds, [50, 95]).tolist()
        return cls(1000 * median, 1000 * p95, len(seconds), method)


class Tokens(NamedTuple):
    """Estimates for the prompt block of an average request."""

    prompt: float
    saved: float  # beside listing every skill


def time_routing(router: Router, cases: Sequence[Case], k: int, access: Access | None) -> Latency:
    """Routes an even sample again: evaluation's own times are flattered by what the router remembers."""
    seconds = []
    for place in np.linspace(0, len(cases) - 1, min(len(cases), _TIMED)).round().astype(int).tolist():
        router.forget()
        start = perf_counter()
        router.route(cases[place].request, k, history=cases[place].history, access=access)
        seconds.append(perf_counter() - start)
    return Latency.of(seconds, "warm, with the caches emptied before each")


def count_tokens(router: Router, cases: Sequence[Case], k: int, access: Access | None) -> Tokens:
    blocks = [router.route(case.request, k, history=case.history, access=access).prompt() for case in cases]
    return Tokens(fmean(block.tokens for block in blocks), fmean(block.tokens_saved for block in blocks))
