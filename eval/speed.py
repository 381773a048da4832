"""Time skillsift and its peers side by side, on distinct, uncached requests.

    python eval/speed.py FOLDER CORPUS [--only ROW...]

The English sets nearest to 199 and 4,076 skills are the small and the large library. Use a quiet machine.
"""

import json
import os
import platform
import sys
from pathlib import Path

from harness import building, cold, warm
from harness.libraries import Bench
from harness.peers import Peers
from harness.rows import HEADER, Row
from harness.script import common_arguments, scratch_folder
from harness.sets import find_sets

# The first index comes before the rows that would otherwise have to build it.
ROWS = {
    "peer": warm.beside_peer,
    "batch": warm.batches,
    "start": cold.english_start,
    "start-zh": cold.chinese_start,
    "index": building.first_index,
    "refresh": building.refresh,
    "start-corpus": cold.corpus_start,
    "encoder": warm.beside_encoder,
    "long": warm.long_requests,
    "commands": cold.commands,
    "scale": building.scale,
}


def measure(bench: Bench, names: list[str]) -> tuple[dict[str, list[Row]], list[str]]:
    """The rows, printed as they come, and the failures: one does not cost a long run its other rows."""
    rows: dict[str, list[Row]] = {name: [] for name in ROWS if name in names}
    failures = []
    print(HEADER)
    for name, measured in rows.items():
        try:
            for row in ROWS[name](bench):
                print(row, flush=True)
                measured.append(row)
        except Exception as error:
            failures.append(f"error in the row '{name}': {type(error).__name__}: {error}")
    return rows, failures


def main() -> None:
    parser = common_arguments(__doc__)
    listing = "\n".join(f"{name:13} {rows.__doc__}" for name, rows in ROWS.items())
    parser.add_argument(
        "corpus", type=Path, help='a folder of skills, or a .jsonl.xz of {"repo", "path", "text"}'
    )
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help=listing)
    parser.add_argument(
        "--shrink", type=int, default=1, metavar="N", help="divide every size by N, for a trial"
    )
    arguments = parser.parse_args()
    if arguments.shrink < 1:
        parser.error("--shrink is 1 or more")
    if not arguments.corpus.exists():
        parser.error(f"there is no corpus at {arguments.corpus}")
    machine = f"{platform.platform()}, {os.process_cpu_count()} cores, Python {platform.python_version()}"
    with scratch_folder(arguments.scratch) as scratch:
        bench = Bench(
            find_sets(arguments.folder), arguments.corpus, Peers(arguments.peers), scratch, arguments.shrink
        )
        print(f"{machine}. Load at the start: {os.getloadavg()[0]:.1f}.\n")
        rows, failures = measure(bench, arguments.only)
    if arguments.json:
        figures = {name: [row.as_dict() for row in each] for name, each in rows.items()}
        arguments.json.write_text(
            json.dumps({"machine": machine, "shrink": bench.shrink, "rows": figures}, indent=2)
        )
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
