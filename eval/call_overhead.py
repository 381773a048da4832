"""Time a call through the runner beside a bare subprocess that runs the same script.

    python eval/call_overhead.py [--calls N]

The script only echoes its arguments, which is the worst case for the ratio.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from skillsift import Router
from skillsift.execution import Runner

ARGUMENTS = {"text": "hello", "times": 2}
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}, "times": {"type": "integer"}}}
CODE = {
    "run.py": "import json, sys\nprint(json.dumps(json.load(sys.stdin)))",
    "main.py": "def execute(**arguments):\n    return arguments",
}


def write_skills(root: Path) -> None:
    for file, code in CODE.items():
        folder = root / file.removesuffix(".py")
        folder.mkdir(parents=True)
        (folder / "skill.yaml").write_text(f"name: {folder.name}\ndescription: Echo the arguments.")
        (folder / "schema.json").write_text(json.dumps(SCHEMA))
        (folder / file).write_text(code)


def measure(scratch: Path, calls: int) -> dict[str, float]:
    """The median milliseconds of each way. They take turns, so that noise falls on all alike."""
    write_skills(skills := scratch / "skills")
    settings = {"keywords_only": True, "cache": scratch, "index": scratch / "index", "run": {"data": scratch}}
    runner = Runner(Router.load(skills, **settings))
    bare = [sys.executable, skills / "run" / "run.py"]
    ways = {
        "bare subprocess": lambda: json.loads(
            subprocess.check_output(bare, input=json.dumps(ARGUMENTS).encode())
        ),
        "run.py": lambda: runner.run("run", ARGUMENTS).result,
        "main.py:execute": lambda: runner.run("main", ARGUMENTS).result,
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(calls):
        for name, call in ways.items():
            began = perf_counter()
            result = call()
            times[name].append((perf_counter() - began) * 1000)
            assert result == ARGUMENTS
    return {name: median(taken) for name, taken in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200)
    with TemporaryDirectory() as scratch:
        medians = measure(Path(scratch), parser.parse_args().calls)
    print("| call | median | ratio |\n|---|--:|--:|")
    for name, taken in medians.items():
        print(f"| {name} | {taken:.1f} ms | {taken / medians['bare subprocess']:.2f} |")


if __name__ == "__main__":
    main()
