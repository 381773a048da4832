"""Time a warm `skillsift hook` call beside `lockkeeper search`, as whole processes, on the same 200 skills.

    python eval/hook.py PEERS_BIN [--benchmark FOLDER] [--calls N]

PEERS_BIN holds the `lockkeeper` program. Both tools get an empty HOME and PATH of their own, and every call a
request of its own, so that no cache answers.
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

from skillsift import Router, Settings, Skill, load_cases

SKILLS = 200
BENCHMARK = Path(__file__).parents[2] / "shared" / "benchmarks" / "seal-tools"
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


def sample(benchmark: Path, calls: int) -> tuple[dict[str, str], list[str]]:
    """Requests that need one skill; those skills, and others to make up the number."""
    library = Router.load(benchmark / "skills.jsonl", keywords_only=True).skills
    cases = [case for case in load_cases(benchmark / "cases.jsonl") if len(case.expect) == 1]
    cases = random.Random(0).sample(cases, calls)
    needed = {case.expect[0] for case in cases}
    skills = sorted(library, key=lambda skill: skill.name not in needed)[:SKILLS]
    return {skill.name: skill.description for skill in skills}, [case.request for case in cases]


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
        for request in requests[:5]:
            ours.run(SKILLSIFT, "hook", "--stop")
            cold.append(ours.hook(request))
        for request in requests[5:]:
            warm.append(ours.hook(request))
            searches.append(theirs.run(peer, "search", request))
    finally:
        ours.run(SKILLSIFT, "hook", "--stop")
    return {"skillsift hook, warm": warm, "lockkeeper search": searches, "skillsift hook, cold": cold}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--benchmark", type=Path, default=BENCHMARK)
    parser.add_argument("--calls", type=int, default=50)
    arguments = parser.parse_args()
    skills, requests = sample(arguments.benchmark, arguments.calls + 5)
    with TemporaryDirectory() as scratch:
        results = measure(Path(scratch), arguments.peers.absolute() / "lockkeeper", skills, requests)

    print(f"| {len(skills)} skills | median ms | p95 ms | calls that named a skill |\n|---|--:|--:|--:|")
    medians = []
    for name, calls in results.items():
        times, answered = zip(*calls, strict=True)
        medians.append(median(times))
        slow = quantiles(times, n=20, method="inclusive")[-1]
        print(f"| {name} | {medians[-1]:.0f} | {slow:.0f} | {sum(answered)} of {len(calls)} |")
    print(f"\nA warm call takes {medians[0] / medians[1]:.2f} of the peer's time.")


if __name__ == "__main__":
    main()
