"""Measure the HTTP service: its rate under wrk beside the in-process rate, and hot reload under load.

    python eval/serving.py [--skills FOLDER] [--seconds N] [--connections N] [--requests N] [--edits N]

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
from statistics import median
from tempfile import TemporaryDirectory

import psutil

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


def distinct_requests() -> Iterator[str]:
    """English requests of one clause, since the encoder remembers each clause by itself."""
    texts = [case.request for case in load_cases(HERE / "cases" / "starter.yaml")]
    short = [text for text in texts if (parsed := Request.of(text)).english and len(parsed.clauses) == 1]
    return (f"{number} {text}" for number, text in enumerate(cycle(short)))


def in_process(router: Router, requests: Iterator[str], seconds: float) -> float:
    began, done = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        router.route(next(requests)).as_dict()
        done += 1
    return done / spent


@contextmanager
def serving(roots: list[Path]) -> Iterator[tuple[str, psutil.Process]]:
    command = [
        sys.executable,
        "-m",
        "skillsift",
        "serve",
        "--port=0",
        *(f"--skills={root}" for root in roots),
    ]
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
                time.sleep(0.1)
            yield address, psutil.Process(process.pid)
        finally:
            process.terminate()


def call(connection: HTTPConnection, path: str, body: object = None) -> tuple[int, dict]:
    try:
        connection.request("POST" if body else "GET", path, body and json.dumps(body))
        response = connection.getresponse()
        return response.status, json.load(response)
    except (OSError, HTTPException, ValueError):
        connection.close()
        return 0, {}


def idle_share(process: psutil.Process, seconds: float) -> float:
    time.sleep(1)  # past the scan that follows the start
    before = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds


def under_wrk(address: str, requests: Iterator[str], seconds: int, connections: int) -> list[float]:
    """Requests a second, p50 and p99 in milliseconds, and failures."""
    bodies = (json.dumps({"request": request}) for request in islice(requests, 20_000 * seconds))
    Path("bodies.jsonl").write_text("\n".join(bodies))
    Path("route.lua").write_text(WRK_SCRIPT)
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-sroute.lua", f"http://{address}"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [float(figure) for figure in printed.splitlines()[-1].split()]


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


def during_edits(
    address: str, folder: Path, requests: list[str], edits: int
) -> tuple[list[int], list[float]]:
    """Each answer's status, and the seconds until each edit was live. Edits are spread among the requests."""
    statuses: list[int] = []
    delays: list[float] = []
    share = len(requests) // edits

    def ask(mine: list[str]) -> None:
        connection = HTTPConnection(address, timeout=60)
        statuses.extend(call(connection, "/route", {"request": request})[0] for request in mine)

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
    return statuses, delays


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--skills", type=Path, default=HERE.parent / "skills")
    for name, default in {"seconds": 10, "connections": 8, "requests": 10_000, "edits": 50}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    if not shutil.which("wrk"):
        sys.exit("This needs wrk: apt-get install wrk")
    skills, requests = options.skills.resolve(), distinct_requests()

    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"SKILLSIFT_CONFIG": f"{scratch}/none.yaml", "SKILLSIFT_INDEX": f"{scratch}/index"}
        (edited := Path(scratch, "edited")).mkdir()
        router = Router.load([skills, edited])
        in_process(router, requests, 1)
        direct = in_process(router, requests, options.seconds)
        print(f"{router!r}, {os.cpu_count()} cores\nin process, one thread: {direct:,.0f} requests/s")
        with serving([skills, edited]) as (address, process):
            print(f"idle server: {idle_share(process, options.seconds):.1%} of a core")
            for connections in (1, options.connections):
                rate, p50, p99, failed = under_wrk(address, requests, options.seconds, connections)
                print(
                    f"wrk -c{connections}: {rate:,.0f} requests/s ({rate / direct:.2f} of in process), "
                    f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, {failed:.0f} failed"
                )
            statuses, delays = during_edits(
                address, edited, list(islice(requests, options.requests)), options.edits
            )
    failures = len(statuses) - statuses.count(200)
    print(
        f"{len(statuses):,} requests during {len(delays)} edits: {failures} failed; "
        f"an edit was live after {median(delays):.2f} s (median), {max(delays):.2f} s (longest)"
    )
    return int(bool(failures or failed))


if __name__ == "__main__":
    sys.exit(main())
