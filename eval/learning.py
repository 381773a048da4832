"""Measure what feedback and suggestions gain, how fast a trial is, and what lint foresees.

    python eval/learning.py FOLDER [--only SET...] [--parts feedback tags tune trial lint]

A set is a folder with skills.jsonl and cases.jsonl. Its cases are split in two at random. Each half is
learned from and the other scored, and gains are in points over both halves.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from harness import tables
from harness.script import scratch_folder, settings_in
from harness.sets import SKILLS, find_sets

from skillsift import Case, Report, Router, evaluate, lint, suggest
from skillsift.routing.feedback import wording

MOST_CONFUSED = 10  # pairs
TRIAL_CASES = 1000

Figures = dict[str, str]


def halves(cases: list[Case], seed: int) -> tuple[list[Case], list[Case]]:
    """Copies of a request stay in one half."""
    requests = list(dict.fromkeys(wording(case.request) for case in cases))
    first = set(random.Random(seed).sample(requests, len(requests) // 2))
    return (
        [case for case in cases if wording(case.request) in first],
        [case for case in cases if wording(case.request) not in first],
    )


def gain(router: Router, cases: list[Case], seed: int, learn: Callable[[list[Case]], Router]) -> Figures:
    one, other = halves(cases, seed)
    start = perf_counter()
    decisions = evaluate(learn(one), other).decisions + evaluate(learn(other), one).decisions
    seconds = (perf_counter() - start) / 2
    shifts = Report(decisions).diff(evaluate(router, cases)).metrics
    figures = {
        name: f"{shifts[name].before:.1f} {shifts[name].delta:+.1f}" if name in shifts else "-"
        for name in ("hit1", "kept", "quiet")
    }
    return figures | {"seconds": f"{seconds:.1f}"}


def feedback(router: Router, cases: list[Case], seed: int) -> Figures:
    return gain(router, cases, seed, router.learned)


def tags(router: Router, cases: list[Case], seed: int) -> Figures:
    return gain(router, cases, seed, lambda half: suggest(router, half, only="tags").router)


def tune(router: Router, cases: list[Case], seed: int) -> Figures:
    return gain(router, cases, seed, lambda half: suggest(router, half).router)


def trial(router: Router, cases: list[Case], seed: int) -> Figures:
    """One tag on one skill, the cases scored again, and the two reports compared."""
    cases = cases[:TRIAL_CASES]
    report, seconds = evaluate(router, cases), []
    for skill in random.Random(seed).choices(router.skills, k=5):
        start = perf_counter()
        str(evaluate(router.edited(skill.id, add_tags=["trial"]), cases).diff(report))
        seconds.append(perf_counter() - start)
    return {"cases": str(len(cases)), "seconds": f"{median(seconds):.2f}"}


def foresight(router: Router, cases: list[Case], seed: int) -> Figures:
    """Lint sees no cases. Are the pairs that the cases confuse among its conflicts?"""
    start = perf_counter()
    flagged = {frozenset(each.skills) for each in lint(router) if each.rule == "conflict"}
    seconds = perf_counter() - start
    confused: Counter[frozenset[str]] = Counter()
    for expected, first, count in evaluate(router, cases).confusions:
        confused[frozenset((expected, first))] += count
    worst = [pair for pair, _ in confused.most_common(MOST_CONFUSED)]
    size = len(router.skills)
    return {
        "most confused pairs found": f"{len(flagged.intersection(worst))} of {len(worst)}",
        "wrong firsts foreseen": f"{sum(confused[pair] for pair in flagged)} of {confused.total()}",
        "pairs flagged": f"{len(flagged):,} of {size * (size - 1) // 2:,}",
        "seconds": f"{seconds:.1f}",
    }


PARTS = {"feedback": feedback, "tags": tags, "tune": tune, "trial": trial, "lint": foresight}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder of benchmark sets")
    parser.add_argument("--only", nargs="+", metavar="SET", help="these sets only")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=[name for name in PARTS if name != "tune"]
    )
    parser.add_argument("--seed", type=int, default=0, help="of the split")
    parser.add_argument("--scratch", type=Path, metavar="DIR", help="keep indexes here for the next run")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    arguments = parser.parse_args()
    results: dict[str, dict[str, Figures]] = {part: {} for part in arguments.parts}
    with scratch_folder(arguments.scratch) as scratch:
        sets = [each for each in find_sets(arguments.folder) if each.name in (arguments.only or [each.name])]
        if not sets:
            parser.error("--only names no set in that folder")
        for part, rows in results.items():
            for each in sets:
                router = Router.load(each.folder / SKILLS, settings=settings_in(scratch, each.name))
                rows[each.name] = figures = PARTS[part](router, each.cases, arguments.seed)
                if len(rows) == 1:
                    print(f"\n{tables.header([part, *figures])}")
                print(tables.line([each.name, *figures.values()]), flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
