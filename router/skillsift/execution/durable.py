"""A job as a DBOS workflow, and the worker in this process that runs it.

Stored jobs are replayed through this code. Raise FORMAT whenever the order of its DBOS calls changes,
or the shape of what they store.
"""

import asyncio
import os
from collections.abc import Awaitable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from dbos import DBOS, StepOptions, StepReservation

from skillsift.execution.approvals import Approval
from skillsift.execution.plan import Plan
from skillsift.execution.policy import Caller
from skillsift.execution.progress import Attempt, Progress
from skillsift.execution.result import UNSETTLED, CallError, Result, summarise
from skillsift.execution.runner import Runner, is_repeatable
from skillsift.execution.storage import private_folder
from skillsift.routing.access import Access

FORMAT = "2"
WORKFLOW = "skillsift.job"
QUESTION = "question"  # the event that holds the call which waits for the user
APPROVAL_SECONDS = 7 * 24 * 3600


@dataclass
class Host:
    """What this process lends to the jobs that it runs. DBOS allows one in a process."""

    runner: Runner
    draining: bool = False  # start no further step
    busy: set[asyncio.Task[Any]] = field(default_factory=set)

    def release(self, task: asyncio.Task[Any]) -> None:
        self.busy.discard(task)
        if not task.cancelled():
            task.exception()  # a cancelled job never awaits its steps, and asyncio would report that


hosts: list[Host] = []


@DBOS.workflow(name=WORKFLOW)
async def run_job(order: dict[str, Any]) -> dict[str, Any]:
    return await _Execution(order, hosts[0]).run()


class _Execution:
    """One pass through a job: the first, or a replay that goes on from where the last one stopped."""

    def __init__(self, order: dict[str, Any], host: Host) -> None:
        self._host = host
        self._token = os.urandom(8).hex()
        self._progress = Progress(Plan.model_validate(order["plan"]), order["inputs"])
        self._caller = replace(caller_of(order), folder=_working_folder(order, host.runner))
        self._running: dict[Awaitable[Any], Attempt] = {}
        self._waiting: list[tuple[Attempt, Approval]] = []
        self._published = dict(self._progress.steps)
        self._questions = 0

    async def run(self) -> dict[str, Any]:
        try:
            while await self._advance():
                pass
        finally:
            for task in self._host.busy & self._running.keys():
                task.cancel()
        return self._progress.outcome() | {"steps": self._progress.steps}

    async def _advance(self) -> bool:
        for attempt in list(self._progress.due()):
            await self._start(attempt)
        await self._publish()
        if self._running:
            done, _ = await DBOS.asyncio_wait(list(self._running), return_when=asyncio.FIRST_COMPLETED)
            for task in [task for task in self._running if task in done]:
                self._end(self._running.pop(task), await task)
        elif self._waiting and not self._progress.stopped:
            await self._ask(*self._waiting.pop(0))
        else:
            return False
        return True

    async def _start(self, attempt: Attempt) -> None:
        if self._host.draining:
            await asyncio.Future()  # the job stays as it is, for the next worker
        task = asyncio.create_task(self._checkpointed(attempt, DBOS.reserve_step(), DBOS.reserve_step()))
        self._running[task] = attempt
        self._host.busy.add(task)
        task.add_done_callback(self._host.release)

    async def _checkpointed(self, attempt: Attempt, begin: StepReservation, call: StepReservation) -> Any:
        # A beginning on record from an earlier pass, with no call on record, means that the call was cut off.
        began_in = await begin.run_async({"name": f"begin {attempt.step}"}, lambda: self._token)
        options: StepOptions = {"name": attempt.step, "preemptible": True}
        return await call.run_async(options, self._call, attempt, began_in != self._token)

    async def _call(self, attempt: Attempt, interrupted: bool) -> dict[str, Any]:
        if interrupted and not self._may_repeat(attempt.skill):
            cause = f"{attempt.skill!r} was interrupted and is not safe to repeat, so its outcome is unknown"
            error = CallError("outcome_unknown", cause, "Check by hand whether it took effect.")
            return {"result": asdict(error.as_result(attempt.skill))}
        questions: list[Approval] = []

        def approved(approval: Approval) -> bool:
            questions.append(approval)
            return approval.id == attempt.approval_id

        caller = replace(self._caller, ask=approved)
        result = await self._host.runner.run_async(
            attempt.skill, attempt.arguments, caller, retries=attempt.retries
        )
        if result.error_type == "declined":
            return {"question": asdict(questions[0])}
        if result.error_type in UNSETTLED and not self._may_repeat(attempt.skill):
            result = replace(result, error_type="outcome_unknown")  # a fallback could do the deed twice
        return {"result": asdict(result)}

    def _may_repeat(self, skill: str) -> bool:
        try:
            return is_repeatable(self._host.runner.permitted(skill, self._caller))
        except CallError:
            return False

    def _end(self, attempt: Attempt, record: dict[str, Any]) -> None:
        if "question" in record:
            self._progress.wait(attempt)
            self._waiting.append((attempt, Approval(**record["question"])))
        else:
            self._progress.end(attempt, Result(**record["result"]))

    async def _ask(self, attempt: Attempt, approval: Approval) -> None:
        """Each question has a topic of its own, so that an answer sent twice cannot approve a later call."""
        self._questions += 1
        topic = f"answer {self._questions}"
        await DBOS.set_event_async(QUESTION, {"topic": topic, "approval": asdict(approval)})
        answer = await DBOS.recv_async(topic, APPROVAL_SECONDS)
        await DBOS.set_event_async(QUESTION, None)
        if answer is True:
            self._progress.try_again(replace(attempt, approval_id=approval.id))
        else:
            refusal = CallError("declined", "The user did not approve this call.")
            self._progress.end(attempt, refusal.as_result(attempt.skill))

    async def _publish(self) -> None:
        for name, step in self._progress.steps.items():
            if step is not self._published[name]:
                self._published[name] = step
                await DBOS.set_event_async(
                    step_event(name), {key: summarise(value) for key, value in step.items()}
                )


def stored_caller(caller: Caller) -> dict[str, Any]:
    """The caller's part of a job's order."""
    access = caller.access and {
        name: sorted(value) if isinstance(value, frozenset) else value
        for name, value in asdict(caller.access).items()
    }
    return {"caller": caller.name, "access": access, "folder": str(caller.folder or Path.cwd())}


def caller_of(order: dict[str, Any]) -> Caller:
    return Caller(order["caller"], order["access"] and Access(**order["access"]))


def _working_folder(order: dict[str, Any], runner: Runner) -> Path:
    """Where this machine lacks the caller's folder, an empty one: "." must never mean the worker's own."""
    folder = Path(order["folder"])
    return folder if folder.is_dir() else private_folder(runner.policy.data / "jobs" / str(DBOS.workflow_id))


def step_event(name: str) -> str:
    return f"step {name}"
