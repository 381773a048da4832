import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from itertools import count
from pathlib import Path

import pytest

from skillsift import Access
from skillsift.errors import InputError, StorageError
from skillsift.execution import Caller, Flow, Jobs, Step
from skillsift.execution.database import guarded

# It notes that it ran; if told to hold, it stays until the file "go" exists.
MARK = """
    import os, time
    def execute(name, hold=False):
        with open("ran", "a") as ran:
            ran.write(f"{name} {os.getpid()}\\n")
        while hold and not os.path.exists("go"):
            time.sleep(0.02)
        return name
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres():
    """The address of a private server, started from the installed binaries."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "--auth=trust", "--username=jobs", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F", "start")
        yield f"postgresql://jobs@127.0.0.1:{port}"
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, configure):
    if request.param == "postgres":
        configure(database=f"{request.getfixturevalue('postgres')}/jobs_{os.urandom(4).hex()}")


@pytest.fixture
def jobs(script, runner_of):
    script("once", MARK)
    script("again", MARK, idempotent=True)
    with Jobs(runner_of()) as opened:
        yield opened


@pytest.fixture
def spawn():
    """Start `skillsift flow ...` in a process of its own."""
    started = []

    def start(*arguments):
        command = [Path(sys.executable).with_name("skillsift"), "flow", *arguments]
        started.append(subprocess.Popen(command, stdin=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def chain(middle):
    """Three steps in a row, of which the second holds."""
    steps = {
        "first": Step(skill="once", args={"name": "first"}),
        "middle": Step(skill=middle, args={"name": "middle", "hold": True}, after="first"),
        "last": Step(skill="once", args={"name": "last-after-$first"}, after="middle"),
    }
    Path("chain.json").write_text(Flow(steps=steps).model_dump_json())
    return Flow.load("chain.json")


def ran():
    return Path("ran").read_text().split()[::2] if Path("ran").exists() else []


def statuses(job):
    return [step["status"] for step in job.steps.values()]


def test_a_job_runs_steps_in_parallel_retries_them_and_is_kept(runner_of, function):
    meeting, tries = threading.Barrier(2, timeout=30), count()
    runner = runner_of(
        function("meet", lambda n: [meeting.wait(), n][1]),
        function("flaky", lambda: 1 / next(tries), idempotent=True),
    )
    steps = {name: Step(skill="meet", args={"n": f"{name}$inputs.n"}) for name in "ab"} | {
        "c": Step(skill="flaky", retries=1)
    }
    with Jobs(runner) as jobs:
        job = jobs.run(Flow(inputs=["n"], steps=steps), {"n": "一"})
    assert (job.status, job.output, job.steps["c"]["retries"]) == ("ok", {"a": "a一", "b": "b一", "c": 1}, 1)
    with Jobs(runner) as later:
        assert later.get(job.id) == later.cancel(job.id) == job
        assert [found.id for found in later.recent()] == [job.id]
        with pytest.raises(InputError, match="there is no job"):
            later.get("absent")


def test_a_job_waits_for_the_user_and_each_answer_counts_once(runner_of, function):
    sent = []
    runner = runner_of(function("send", lambda to: sent.append(to), confirm=True))
    send = Step(skill="send", args={"to": "ada"})
    flow = Flow(steps={"a": send, "b": send.model_copy(update={"after": ("a",)})})
    with Jobs(runner) as jobs:
        job = jobs.run(flow)
        assert (job.status, job.approval.arguments, sent) == ("waiting", {"to": "ada"}, [])
    with Jobs(runner) as jobs:
        jobs.answer(job, True)
        jobs.answer(job, True)
        jobs.resume(job.id)
        job = jobs.wait(job.id, ask=lambda approval: False)
        assert (job.status, job.steps["b"]["error_type"], sent) == ("failed", "declined", ["ada"])
        assert jobs.run(flow, caller=Caller(ask=lambda approval: True)).status == "ok"


@pytest.mark.parametrize("idempotent, status", [(True, "ok"), (False, "outcome_unknown")])
def test_only_a_safe_step_that_times_out_falls_back(runner_of, function, idempotent, status):
    release, sent = threading.Event(), []
    slow = function("send", release.wait, timeout=0.05, idempotent=idempotent)
    with Jobs(runner_of(slow, function("other", lambda: sent.append(1)))) as jobs:
        job = jobs.run(Flow(steps={"a": Step(skill="send", fallback="other")}))
    release.set()
    assert (job.status, bool(sent)) == (status, idempotent)
    assert idempotent or "may have taken effect" in job.message


def test_a_job_keeps_its_callers_access_and_never_runs_in_the_workers_folder(script, runner_of, tmp_path):
    script("mine", "import os\ndef execute(): return os.listdir()", category="public")
    (script("theirs", "") / "skill.yaml").write_text("{name: mine, description: hidden}")
    caller = Caller(access=Access(categories=["public"]), folder=tmp_path / "on another machine")
    with Jobs(runner_of()) as jobs:
        assert jobs.run(Flow(steps={"a": Step(skill="mine")}), caller=caller).output == {"a": []}


def test_ctrl_c_inside_a_query_lets_it_finish_so_that_no_lock_is_left():
    interrupted, finished = threading.Event(), threading.Event()

    @guarded
    def query():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(1)
        finished.set()

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            query()
    finally:
        signal.signal(signal.SIGINT, usual)
    interrupted.set()
    assert finished.wait(30)


def test_jobs_can_be_used_from_a_notebooks_event_loop(runner_of, function):
    async def cell():
        with Jobs(runner_of(function("one", lambda: 1))) as jobs:
            return jobs.run(Flow(steps={"a": Step(skill="one")}))

    assert asyncio.run(cell()).output == {"a": 1}


def test_a_database_that_is_down_is_named_without_its_password(runner_of, function, configure):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(database=f"postgresql://jobs:hunter22@127.0.0.1:{deaf.getsockname()[1]}/jobs")
        with pytest.raises(StorageError, match="the job database cannot be used") as caught:
            Jobs(runner_of(function("a", dict)))
    assert "hunter22" not in str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    "middle, status, runs",
    [
        ("again", "ok", ["first", "middle", "middle", "last-after-first"]),
        ("once", "outcome_unknown", ["first", "middle"]),
    ],
)
def test_after_kill_9_no_finished_or_unsafe_step_is_repeated(
    database, jobs, spawn, until, middle, status, runs
):
    chain(middle)
    process = spawn("run", "chain.json")
    until(lambda: "middle" in ran())
    job_id = jobs.recent()[0].id
    jobs.resume(job_id)  # which leaves a live job alone
    until(lambda: statuses(jobs.get(job_id)) == ["ok", "running", "pending"])
    assert jobs.get(job_id).status == "running"
    process.kill()
    until(lambda: jobs.get(job_id).status == "interrupted")
    Path("go").touch()
    jobs.resume(job_id)
    assert (jobs.wait(job_id).status, ran()) == (status, runs)


@pytest.mark.slow
def test_a_worker_takes_over_from_one_that_is_killed(database, jobs, spawn, until):
    job_id = jobs.submit(chain("again"))
    assert jobs.get(job_id).status == "queued"
    doomed = spawn("worker")
    until(lambda: "middle" in ran())
    heir = spawn("worker")
    doomed.kill()
    until(lambda: ran().count("middle") == 2)
    Path("go").touch()
    assert (jobs.wait(job_id).status, ran()) == ("ok", ["first", "middle", "middle", "last-after-first"])
    heir.terminate()
    assert heir.wait(30) == 0


@pytest.mark.slow
def test_a_worker_that_is_asked_to_stop_finishes_its_step_first(jobs, spawn, until):
    job_id = jobs.submit(chain("once"))
    worker = spawn("worker")
    until(lambda: "middle" in ran())
    worker.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(1)
    Path("go").touch()
    assert (worker.wait(30), ran()) == (0, ["first", "middle"])
    jobs.resume(job_id)
    assert (jobs.wait(job_id).status, ran()) == ("ok", ["first", "middle", "last-after-first"])


@pytest.mark.slow
def test_cancelling_ends_the_running_step_and_the_job_can_be_resumed(database, jobs, until, is_gone):
    job_id = jobs.start(chain("again"))
    until(lambda: "middle" in ran() and "running" in statuses(jobs.get(job_id)))
    job = jobs.cancel(job_id)
    assert (job.status, statuses(job)) == ("cancelled", ["ok", "interrupted", "pending"])
    until(lambda: is_gone(int(Path("ran").read_text().split()[-1])))
    Path("go").touch()
    jobs.resume(job_id)
    assert (jobs.wait(job_id).status, ran()) == ("ok", ["first", "middle", "middle", "last-after-first"])


@pytest.mark.slow
def test_ctrl_c_cancels_the_job(jobs, spawn, until):
    chain("once")
    process = spawn("run", "chain.json")
    until(lambda: "middle" in ran())
    process.send_signal(signal.SIGINT)
    assert process.wait(30) != 0
    assert jobs.recent()[0].status == "cancelled"


def test_job_state_is_plain_json(jobs, tmp_path):
    jobs.submit(chain("once"))
    assert json.dumps("last-after-$first").encode() in (tmp_path / "data/jobs/jobs.sqlite").read_bytes()
