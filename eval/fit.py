"""Fit the built-in weights on a folder of benchmark sets, and write routing/weights.json.

    python eval/fit.py FOLDER [--leave-out]

With --leave-out nothing is written. Each set is then scored with weights that were fitted without it.
Sets that share negative cases are left out of the gate together.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from unittest.mock import patch

from accuracy import Scores, figures_of, means, print_tables, report_on
from fitting.samples import Sample, samples
from fitting.training import Stored, train
from harness.script import common_arguments, scratch_folder, settings_in
from harness.sets import SKILLS, BenchmarkSet, find_sets

from skillsift import Router
from skillsift.encoding.models import ENGLISH, MULTILINGUAL
from skillsift.routing import fusion, weights

MODES = {
    "english": {"model": ENGLISH},
    "multilingual": {"model": MULTILINGUAL},
    "keywords": {"keywords_only": True},
}
# The share of the requests that need a skill which each threshold may refuse.
SILENCED = {"english": 0.055, "multilingual": 0.045, "keywords": 0.08}


def gather(mode: str, sets: list[BenchmarkSet], scratch: Path) -> list[Sample]:
    sets = [each for each in sets if each.english or mode != "english"]
    found = []
    for benchmark in sets:
        print(f"Measuring {benchmark.name} for the {mode} weights", file=sys.stderr)
        settings = settings_in(scratch, benchmark.name).changed(**MODES[mode])
        found += samples(benchmark, Router.load(benchmark.folder / SKILLS, settings=settings), sets)
    return found


def without(
    benchmark: BenchmarkSet, sets: list[BenchmarkSet], found: list[Sample], silenced: float
) -> Stored:
    def negatives(each: BenchmarkSet) -> set[str]:
        return {case.request for case in each.cases if case.kind == "negative"}

    related = {each.name for each in sets if negatives(each) & negatives(benchmark)}
    return train(
        [each for each in found if benchmark.name not in (each.library, each.origin)],
        silenced,
        for_gate=lambda each: related.isdisjoint((each.library, each.origin)),
    )


def scored(benchmark: BenchmarkSet, fitted: Mapping[str, Stored], scratch: Path) -> Scores:
    ready = {mode: weights.Weights.of(stored) for mode, stored in fitted.items()}
    with patch.object(fusion, "built_in", ready.__getitem__):
        return figures_of(report_on(benchmark, scratch))


def main() -> None:
    parser = common_arguments(__doc__)
    parser.add_argument("--leave-out", action="store_true", help="score each set as one that was never seen")
    arguments = parser.parse_args()
    with scratch_folder(arguments.scratch) as scratch:
        sets = find_sets(arguments.folder)
        found = {mode: gather(mode, sets, scratch) for mode in MODES}
        if not arguments.leave_out:
            fitted = {mode: train(found[mode], SILENCED[mode]) for mode in MODES}
            weights.FILE.write_text(json.dumps(fitted, separators=(",", ":")).replace('],"', '],\n"') + "\n")
        rows = {}
        for benchmark in sets:
            if arguments.leave_out:
                fitted = {mode: without(benchmark, sets, found[mode], SILENCED[mode]) for mode in MODES}
            rows[benchmark.name] = scored(benchmark, fitted, scratch)
    print_tables(rows | {"mean": means(rows.values())}, {each.name: len(each.records) for each in sets})


if __name__ == "__main__":
    main()
