"""Timing calls and processes. Rivals take turns, so that a machine's noise falls on all alike."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple

Timer = Callable[[list[str]], list[float]]  # requests -> the seconds of each

_TURN = 25  # requests; with fewer, each rival would run on the other's processor caches
_SETTLE = 0.1  # seconds for a rival's spinning threads to go to sleep
_STOPWATCH = Path(__file__).with_name("stopwatch.py")


def seconds(call: Callable[..., object], *arguments: object) -> float:
    began = perf_counter()
    call(*arguments)
    return perf_counter() - began


def in_turns(timers: Mapping[str, Timer], requests: list[str]) -> dict[str, list[float]]:
    taken: dict[str, list[float]] = {name: [] for name in timers}
    for start in range(0, len(requests), _TURN):
        for name, timer in timers.items():
            sleep(_SETTLE)
            taken[name] += timer(requests[start : start + _TURN])
    return taken


class Cost(NamedTuple):
    """Of each run of a process."""

    seconds: list[float]
    peaks: list[float]  # bytes

    @classmethod
    def of(cls, runs: Sequence[Cost]) -> Cost:
        return cls(
            [each for run in runs for each in run.seconds], [each for run in runs for each in run.peaks]
        )


@dataclass(frozen=True)
class Process:
    command: Sequence[str | Path]
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    given: str = ""  # on standard input

    def run(self, *, offline: bool = True) -> Cost:
        """It may write bytecode, so that a second run starts as an installed package does."""
        variables = {**os.environ, **self.variables, "PYTHONDONTWRITEBYTECODE": ""}
        done = subprocess.run(
            [sys.executable, "-I", "-S", _STOPWATCH, *self.command],
            input=self.given,
            cwd=self.folder,
            env=variables | ({"HF_HUB_OFFLINE": "1"} if offline else {}),
            capture_output=True,
            encoding="utf-8",
        )
        *figures, status = done.stdout.split() or ["none"]
        # Status 1 is also that of a check which ran to its end and found faults.
        if status not in ("0", "1") or "Traceback" in done.stderr:
            raise ChildProcessError(f"{' '.join(map(str, self.command[:3]))} failed:\n{done.stderr[-2000:]}")
        return Cost([float(figures[0])], [float(figures[1])])


def processes_in_turns(rounds: Sequence[Sequence[Process]]) -> list[Cost]:
    """Each rival's cost. The first round is not counted: it downloads, indexes and compiles."""
    for process in rounds[0]:
        process.run(offline=False)
    runs = [[process.run() for process in rivals] for rivals in rounds[1:]]
    return [Cost.of(each) for each in zip(*runs, strict=True)]
