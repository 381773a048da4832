"""Score skillsift, as it is by default, and its peers on a folder of benchmark sets.

    python eval/accuracy.py FOLDER [--no-peers] [--only SET...] [--plot FILE]

A set is a folder with skills.jsonl and cases.jsonl. Each peer gets descriptions and then full text, and
for each measure the better figure stands. Means are plain, over the sets that have the measure.
"""

import argparse
import json
import sys
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from statistics import fmean

from harness import tables
from harness.peers import SCRIPTS, Peers
from harness.script import common_arguments, scratch_folder, settings_in
from harness.sets import SKILLS, BenchmarkSet, find_sets

from skillsift import Report, Router, evaluate
from skillsift.encoding.models import ENGLISH
from skillsift.files import replacing

US, BEST = "skillsift", "best peer"
MEASURES = ("hit1", "recall5", "kept", "size", "quiet", "clear")
RANKING = MEASURES[:2]  # the peers do not abstain
PEERS_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Figures = dict[str, float | None]  # by measure
Scores = dict[str, Figures]  # by router


def report_on(benchmark: BenchmarkSet, scratch: Path) -> Report:
    router = Router.load(benchmark.folder / SKILLS, settings=settings_in(scratch, benchmark.name))
    return evaluate(router, benchmark.cases)


def figures_of(report: Report) -> Scores:
    return {US: {measure: report.metrics[measure] for measure in MEASURES}}


def score_peers(benchmark: BenchmarkSet, peers: Peers, scratch: Path) -> Scores:
    cases = [case for case in benchmark.cases if case.expect]
    if not cases:
        return {}
    job = {
        "model": ENGLISH if benchmark.english else PEERS_MULTILINGUAL,
        "requests": sorted({case.request for case in cases}),
    }
    tries: dict[str, list[Figures]] = {}
    for texts in (benchmark.descriptions(), benchmark.full_texts()):
        for peer, rankings in _rankings(job | {"texts": texts}, peers, scratch).items():
            tries.setdefault(peer, []).append(evaluate(rankings.get, cases).metrics)
    scores = {peer: _best(figures) for peer, figures in tries.items()}
    return scores | {BEST: _best(list(scores.values()))}


def _rankings(job: dict[str, object], peers: Peers, scratch: Path) -> dict[str, dict[str, list[str]]]:
    code = [(SCRIPTS / name).read_text() for name in ("requirements.txt", "hybrid.py", "rank.py")]
    saved = scratch / "rankings" / f"{sha256(json.dumps([job, code]).encode()).hexdigest()}.json"
    if not saved.exists():
        rankings = peers.ask("rank.py", **job)
        saved.parent.mkdir(exist_ok=True)
        with replacing(saved) as stream:
            stream.write(json.dumps(rankings).encode())
    return json.loads(saved.read_bytes())


def _best(tries: list[Figures]) -> Figures:
    return {measure: max(figures[measure] or 0.0 for figures in tries) for measure in RANKING}


def means(sets: Iterable[Scores]) -> Scores:
    gathered: dict[str, dict[str, list[float | None]]] = {}
    for scores in sets:
        for router, figures in scores.items():
            for measure, figure in figures.items():
                gathered.setdefault(router, {}).setdefault(measure, []).append(figure)
    return {
        router: {measure: _mean(figures) for measure, figures in measures.items()}
        for router, measures in gathered.items()
    }


def _mean(figures: list[float | None]) -> float | None:
    present = [figure for figure in figures if figure is not None]
    return fmean(present) if present else None


def print_tables(rows: dict[str, Scores], sizes: dict[str, int]) -> None:
    print(tables.header(["set", "skills", *MEASURES]))
    for name, scores in rows.items():
        size = f"{sizes[name]:,}" if name in sizes else ""
        print(tables.line([name, size, *(_cell(scores[US], measure) for measure in MEASURES)]))
    if peers := [router for router in rows["mean"] if router != US]:
        print(f"\n{tables.header([' / '.join(RANKING), *peers, US])}")
        for name, scores in rows.items():
            pairs = [[_cell(scores.get(router, {}), each) for each in RANKING] for router in (*peers, US)]
            print(tables.line([name, *map(" / ".join, pairs)]))


def _cell(figures: Figures, measure: str) -> str:
    figure = figures.get(measure)
    return "" if figure is None else f"{figure:.{2 if measure == 'size' else 1}f}"


def main() -> None:
    parser = common_arguments(__doc__)
    parser.add_argument("--no-peers", action="store_true", help="score skillsift alone")
    parser.add_argument("--only", nargs="+", metavar="SET", help="the sets to score, by folder name")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="write the reliability plot, as SVG")
    arguments = parser.parse_args()
    with scratch_folder(arguments.scratch) as scratch:
        sets = _chosen(find_sets(arguments.folder), arguments.only, parser)
        peers, rows, decisions = Peers(arguments.peers), {}, []
        for benchmark in sets:
            print(f"Scoring {benchmark.name}", file=sys.stderr)
            theirs = {} if arguments.no_peers else score_peers(benchmark, peers, scratch)
            report = report_on(benchmark, scratch)
            rows[benchmark.name] = figures_of(report) | theirs
            decisions += report.decisions
    mean = means(rows.values())
    print_tables(rows | {"mean": mean}, {benchmark.name: len(benchmark.records) for benchmark in sets})
    if arguments.plot:
        Report(decisions).plots.reliability().save(arguments.plot)
    if arguments.json:
        arguments.json.write_text(json.dumps({"sets": rows, "mean": mean}, indent=2))


def _chosen(
    sets: list[BenchmarkSet], only: list[str] | None, parser: argparse.ArgumentParser
) -> list[BenchmarkSet]:
    names = [benchmark.name for benchmark in sets]
    for unknown in set(only or ()) - set(names):
        parser.error(f"there is no set {unknown}; choose from {', '.join(names)}")
    return [benchmark for benchmark in sets if benchmark.name in (only or names)]


if __name__ == "__main__":
    main()
