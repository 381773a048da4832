"""skillsift flow"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from skillsift import execution
from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_table, print_text, printable, shorten
from skillsift.cli.run import Grants, runner_for, stop_signal, user
from skillsift.errors import InputError
from skillsift.execution.calls import parse_arguments
from skillsift.execution.flow import Flow
from skillsift.execution.plan import plan

if TYPE_CHECKING:
    from skillsift.execution.jobs import Job, Jobs

command = App(name="flow", help="Run workflows as jobs that survive a crash.")


@command.command
def check(
    file: Path, /, *, grant: Grants = (), json: Json = False, library: Library = DEFAULT_LIBRARY
) -> None:
    """Check a workflow and show its order, without running it."""
    checked = plan(Flow.load(file), runner_for(library, grant), user())
    steps = [(name, checked.flow.steps[name].skill, after) for name, after in checked.waits.items()]
    if json:
        print_json(
            {"steps": [{"name": name, "skill": skill, "after": after} for name, skill, after in steps]}
        )
    else:
        print_table(
            ("step", "skill", "after"), [(name, skill, ", ".join(after)) for name, skill, after in steps]
        )


@command.command
def run(
    file: Path,
    /,
    *,
    pairs: Annotated[tuple[str, ...], Parameter(name="--input", help="NAME=VALUE. Repeatable.")] = (),
    inputs: Annotated[str | None, Parameter(help="Inputs, as a JSON object.")] = None,
    submit: Annotated[bool, Parameter(help="Leave it for a worker, and print the job's id.")] = False,
    grant: Grants = (),
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> int:
    """Run a workflow here, where Ctrl-C cancels it, or leave it for a worker."""
    flow, given = Flow.load(file), _inputs(pairs, inputs)
    with execution.Jobs(runner_for(library, grant)) as jobs:
        if not submit:
            return _follow(jobs, jobs.start(flow, given, user()), json)
        job_id = jobs.submit(flow, given, user())
        print_json(jobs.get(job_id).as_dict()) if json else print_text(job_id)
        return 0


@command.command
def worker(*, grant: Grants = (), library: Library = DEFAULT_LIBRARY) -> None:
    """Run submitted jobs until stopped. Running steps are finished first."""
    with stop_signal() as stop, execution.Jobs(runner_for(library, grant)) as jobs:
        print("Waiting for jobs. Ctrl-C stops.", file=sys.stderr)
        jobs.work(stop)


@command.command
def resume(job: str, /, *, grant: Grants = (), json: Json = False, library: Library = DEFAULT_LIBRARY) -> int:
    """Go on with a job that was interrupted or cancelled, or that waits for your approval."""
    with execution.Jobs(runner_for(library, grant)) as jobs:
        jobs.resume(job)
        return _follow(jobs, job, json)


@command.command
def status(job: str, /, *, json: Json = False, library: Library = DEFAULT_LIBRARY) -> None:
    """Show a job and each of its steps."""
    with execution.Jobs(runner_for(library)) as jobs:
        _print_job(jobs.get(job), json)


@command.command
def cancel(job: str, /, *, json: Json = False, library: Library = DEFAULT_LIBRARY) -> None:
    """Stop a job, and the steps that it is running."""
    with execution.Jobs(runner_for(library)) as jobs:
        _print_job(jobs.cancel(job), json)


@command.command(name="list")
def recent(*, limit: int = 20, json: Json = False, library: Library = DEFAULT_LIBRARY) -> None:
    """List the newest jobs."""
    with execution.Jobs(runner_for(library)) as jobs:
        found = jobs.recent(limit)
    if json:
        print_json({"jobs": [job.as_dict() for job in found]})
    else:
        print_table(
            ("job", "flow", "started", "status"),
            [(job.id, job.flow, job.started, job.status) for job in found],
        )


def _inputs(pairs: tuple[str, ...], inputs: str | None) -> dict[str, Any]:
    for pair in (pair for pair in pairs if "=" not in pair):
        raise InputError(f"--input {pair} has no value", "Write --input NAME=VALUE.")
    return parse_arguments(inputs) | dict(pair.split("=", 1) for pair in pairs)


def _follow(jobs: Jobs, job_id: str, json: bool) -> int:
    """Progress goes to standard error, so that standard output is the job's output alone."""
    try:
        print(printable(f"job {job_id}"), file=sys.stderr)
        job = jobs.wait(job_id, user().ask, _reporter())
    except KeyboardInterrupt:
        job = jobs.cancel(job_id)
    succeeded = job.status in ("ok", "partial")
    if json or succeeded:
        print_json(job.as_dict() if json else job.output)
    print(printable(_verdict(job)), file=sys.stderr)
    return int(not succeeded)


def _reporter() -> Callable[[Job], None]:
    shown: dict[str, str] = {}

    def report(job: Job) -> None:
        for name, step in job.steps.items():
            if step["status"] != shown.get(name, "pending"):
                shown[name] = step["status"]
                print(printable(f"  {name}: {step['status']}"), file=sys.stderr)

    return report


def _print_job(job: Job, json: bool) -> None:
    if json:
        print_json(job.as_dict())
        return
    rows = [
        (name, step.get("skill", ""), step["status"], shorten(step.get("message", "")))
        for name, step in job.steps.items()
    ]
    print_table(("step", "skill", "status", ""), rows, _verdict(job))
    if job.output is not None:
        print_json(job.output)


def _verdict(job: Job) -> str:
    hint = f"To go on, run in a terminal: skillsift flow resume {job.id}"
    resumable = job.status in ("waiting", "interrupted", "cancelled")
    return f"{job.flow}: {job.status.replace('_', ' ')}. {hint if resumable else job.message}".rstrip()
