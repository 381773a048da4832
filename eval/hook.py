"""Time a warm `skillsift hook` call beside `lockkeeper search`, as whole processes, on the same 200 skills.

    python eval/hook.py SET --peers DIR

The skills and requests are drawn from one benchmark set. Both tools get an empty HOME and PATH of their own,
and every call a request of its own, so that no cache answers.
"""

import argparse
import json
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from harness import tables
from harness.sets import BenchmarkSet

from skillsift import Router, Settings, Skill

SKILLS = 200
COLD_CALLS = 5
PEER = "`lockkeeper search` (keywords only)"
SKILLSIFT = shutil.which("skillsift", path=sysconfig.get_path("scripts"))


class Home:
    """A user with these skills and nothing else."""

    def __init__(self, folder: Path, descriptions: dict[str, str], **variables: str) -> None:
        self.folder = folder
        self.env = dict.fromkeys(("HOME", "TMPDIR"), str(folder)) | {"PATH": str(folder / "bin")} | variables
        for number, (name, description) in enumerate(descriptions.items()):
            (own := folder / ".claude" / "skills" / f"skill-{number}").mkdir(parents=True)
            text = f"---\nname: {json.dumps(name)}\ndescription: {json.dumps(description)}\n---\n"
            (own / "SKILL.md").write_text(text)

    def run(self, *command: object, input: str = "") -> tuple[float, bool]:
        """The milliseconds that it took, and whether it named a skill."""
        began = perf_counter()
        words = list(map(str, command))
        output = subprocess.check_output(words, input=input.encode(), env=self.env, cwd=self.folder)
        return 1000 * (perf_counter() - began), b"SKILL.md" in output

    def hook(self, request: str) -> tuple[float, bool]:
        event = {"prompt": request, "cwd": str(self.folder), "session_id": f"{self.folder} {request}"}
        return self.run(SKILLSIFT, "hook", input=json.dumps(event))


def sample(benchmark: BenchmarkSet, calls: int) -> tuple[dict[str, str], list[str]]:
    """Requests that need one skill; those skills, and others to make up the number."""
    cases = [case for case in benchmark.cases if len(case.expect) == 1]
    cases = random.Random(0).sample(cases, calls)
    needed = {case.expect[0] for case in cases}
    skills = sorted(benchmark.records, key=lambda skill: skill["name"] not in needed)[:SKILLS]
    return {skill["name"]: skill["description"] for skill in skills}, [case.request for case in cases]


def measure(scratch: Path, peer: Path, skills: dict[str, str], requests: list[str]) -> dict[str, list]:
    """The two take turns, so that noise falls on both alike."""
    (cache := scratch / "cache").mkdir()
    Router.load(Skill(name="any", description="Anything."))  # converts the model, if this is its first use
    (cache / "models").symlink_to(Settings.load().cache / "models")
    ours, theirs = (
        Home(scratch / "ours", skills, SKILLSIFT_CACHE=str(cache)),
        Home(scratch / "theirs", skills),
    )
    theirs.run(peer, "rebuild")
    cold, warm, searches = [], [], []
    try:
        ours.run(SKILLSIFT, "hook", "--check")
        for request in requests[:COLD_CALLS]:
            ours.run(SKILLSIFT, "hook", "--stop")
            cold.append(ours.hook(request))
        for request in requests[COLD_CALLS:]:
            warm.append(ours.hook(request))
            searches.append(theirs.run(peer, "search", request))
    finally:
        ours.run(SKILLSIFT, "hook", "--stop")
    return {"`skillsift hook`": warm, PEER: searches, "`skillsift hook`, starting the resident process": cold}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path, help="a folder with skills.jsonl and cases.jsonl")
    parser.add_argument("--peers", type=Path, required=True, metavar="DIR", help="the peers' environment")
    parser.add_argument("--calls", type=int, default=50)
    arguments = parser.parse_args()
    if not (peer := shutil.which("lockkeeper", path=arguments.peers.absolute() / "bin")):
        parser.error(f"lockkeeper is not installed in {arguments.peers}")
    skills, requests = sample(BenchmarkSet(arguments.set), arguments.calls + COLD_CALLS)
    with TemporaryDirectory() as scratch:
        results = measure(Path(scratch), Path(peer), skills, requests)

    titles = [
        f"{len(skills)} skills",
        "median, ms",
        "p95, ms",
        "of the peer's time",
        "calls that named a skill",
    ]
    print(tables.header(titles))
    theirs = median(taken for taken, _ in results[PEER])
    for name, calls in results.items():
        times, answered = zip(*calls, strict=True)
        usual, slow = median(times), quantiles(times, n=20, method="inclusive")[-1]
        figures = f"{usual:,.0f}", f"{slow:,.0f}", f"{usual / theirs:.2f}", f"{sum(answered)} of {len(calls)}"
        print(tables.line([name, *figures]))


if __name__ == "__main__":
    main()
