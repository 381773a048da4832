"""Measure the HTTP service: its rate under wrk beside the in-process rate, and hot reload under load.

    python eval/serving.py [SET]

It serves one benchmark set, or else the starter library.
No request is sent twice, so no cache answers one. The edits go to a scratch folder beside the library.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from harness import tables
from harness.sets import CASES, SKILLS

from skillsift import Router, load_cases
from skillsift.routing.request import Request

HERE = Path(__file__).parent
CLIENTS = 4  # while skills are edited
WRK_SCRIPT = """
local bodies = io.lines("bodies.jsonl")
request = function() return wrk.format("POST", "/route", nil, assert(bodies(), "out of requests")) end
done = function(summary, latency)
  local e = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


class Load(NamedTuple):
    rate: float | None  # requests a second; None where the script sets the pace
    p50: float  # milliseconds
    p99: float
    failed: float

    @classmethod
    def of(cls, seconds: list[float], *, rate: float | None = None, failed: int = 0) -> Load:
        percentiles = quantiles(seconds, n=100, method="inclusive")
        return cls(rate, 1000 * percentiles[49], 1000 * percentiles[98], failed)


def distinct_requests(cases: Path) -> Iterator[str]:
    """English requests of one clause, since the encoder remembers each clause by itself."""
    texts = [case.request for case in load_cases(cases)]
    short = [text for text in texts if (parsed := Request.of(text)).english and len(parsed.clauses) == 1]
    return (f"{number} {text}" for number, text in enumerate(cycle(short)))


def in_process(router: Router, requests: Iterator[str], seconds: float) -> Load:
    ends, times = time.perf_counter() + seconds, []
    while (began := time.perf_counter()) < ends:
        router.route(next(requests)).as_dict()
        times.append(time.perf_counter() - began)
    return Load.of(times, rate=len(times) / sum(times))


@contextmanager
def serving(roots: list[Path]) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "skillsift", "serve", "--port=0"]
    command += [f"--skills={root}" for root in roots]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        try:
            address = (
                next(line for line in process.stderr if line.startswith("Listening")).split("//")[1].strip()
            )
            pool.submit(process.stderr.read)
            while call(HTTPConnection(address), "/ready")[0] != 200:
                if process.poll() is not None:
                    sys.exit("The server ended before it was ready.")
                time.sleep(0.1)
            yield address, psutil.Process(process.pid)
        finally:
            process.terminate()


def call(connection: HTTPConnection, path: str, body: object = None) -> tuple[int, dict]:
    try:
        connection.request("POST" if body else "GET", path, body and json.dumps(body))
        response = connection.getresponse()
        return response.status, json.load(response)
    except OSError, HTTPException, ValueError:
        connection.close()
        return 0, {}


def idle_share(process: psutil.Process, seconds: float) -> float:
    time.sleep(1)  # past the scan that follows the start
    before = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds


def under_wrk(address: str, requests: Iterator[str], seconds: int, connections: int) -> Load:
    bodies = (json.dumps({"request": request}) for request in islice(requests, 20_000 * seconds))
    Path("bodies.jsonl").write_text("\n".join(bodies))
    Path("route.lua").write_text(WRK_SCRIPT)
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-sroute.lua", f"http://{address}"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return Load(*map(float, printed.splitlines()[-1].split()))


def edit(folder: Path, number: int) -> tuple[str, str | None]:
    """In turn, add a skill, rewrite it by way of a half-written file, and delete it."""
    name, description = f"trial-{number // 3}", f"Predict the tides for harbour {number}."
    path = folder / name / "SKILL.md"
    if number % 3 == 2:
        shutil.rmtree(path.parent)
        return name, None
    path.parent.mkdir(exist_ok=True)
    if number % 3 == 1:
        path.write_text(f"---\nname: {name}\ndescrip")
        time.sleep(0.2)
    path.write_text(f"---\nname: {name}\ndescription: {description}\n---\n")
    return name, description


def during_edits(address: str, folder: Path, requests: list[str], edits: int) -> tuple[Load, list[float]]:
    """Also gives the seconds until each edit was live. Edits are spread among the requests."""
    answers: list[tuple[float, bool]] = []
    delays: list[float] = []
    share = len(requests) // edits

    def ask(mine: list[str]) -> None:
        connection = HTTPConnection(address, timeout=60)
        for request in mine:
            began = time.perf_counter()
            status, answer = call(connection, "/route", {"request": request})
            answers.append((time.perf_counter() - began, status != 200 or "outcome" not in answer))

    with ThreadPoolExecutor(CLIENTS) as pool:
        for number in range(edits):
            batch = requests[number * share : (number + 1) * share if number < edits - 1 else None]
            name, description = edit(folder, number)
            began = time.perf_counter()
            asking = pool.map(ask, [batch[client::CLIENTS] for client in range(CLIENTS)])
            connection = HTTPConnection(address, timeout=60)
            while call(connection, f"/skills/{name}")[1].get("description") != description:
                if time.perf_counter() > began + 60:
                    sys.exit(f"Edit {number} never went live.")
                time.sleep(0.02)
            delays.append(time.perf_counter() - began)
            list(asking)
    times, failures = zip(*answers, strict=True)
    return Load.of(list(times), failed=sum(failures)), delays


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path, nargs="?", help=f"a folder with {SKILLS} and {CASES}")
    for name, default in {"seconds": 10, "connections": 8, "requests": 10_000, "edits": 50}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    if not shutil.which("wrk"):
        parser.error("this needs wrk: apt-get install wrk")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    skills = options.set.resolve() / SKILLS if options.set else HERE.parent / "skills"
    requests = distinct_requests(options.set / CASES if options.set else HERE / "cases" / "starter.yaml")

    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"SKILLSIFT_CONFIG": f"{scratch}/none.yaml", "SKILLSIFT_INDEX": f"{scratch}/index"}
        (edited := Path(scratch, "edited")).mkdir()
        router = Router.load([skills, edited], progress=False)
        in_process(router, requests, 1)
        loads = {"In process, one caller": in_process(router, requests, options.seconds)}
        with serving([skills, edited]) as (address, process):
            idle = idle_share(process, options.seconds)
            for connections in (1, options.connections):
                loads[f"`wrk -c{connections}`"] = under_wrk(address, requests, options.seconds, connections)
            name = f"{options.requests:,} requests during {options.edits} edits, {CLIENTS} clients"
            loads[name], delays = during_edits(
                address, edited, [*islice(requests, options.requests)], options.edits
            )
            memory = process.memory_info().rss

    print(f"{router!r}, {os.cpu_count()} cores\n")
    titles = [f"{len(router.skills):,} skills", "requests/s", "of in process", "p50, ms", "p99, ms", "failed"]
    print(tables.header(titles))
    direct = next(iter(loads.values())).rate
    for name, (rate, p50, p99, failed) in loads.items():
        rates = [f"{rate:,.0f}", f"{rate / direct:.2f}"] if rate else ["", ""]
        print(tables.line([name, *rates, f"{p50:.1f}", f"{p99:.1f}", f"{failed:.0f}"]))
    print(
        f"\nAn edit was live after {median(delays):.2f} s (median) and {max(delays):.2f} s at the longest. "
        f"The server used {idle:.1%} of a core when idle, and {memory / 1e6:,.0f} MB at the end."
    )
    return int(any(load.failed for load in loads.values()))


if __name__ == "__main__":
    sys.exit(main())
