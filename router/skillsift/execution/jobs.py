"""Workflows as durable jobs: start, watch, approve, cancel and resume them."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from threading import Event
from time import sleep
from typing import Any, Literal, Self

from dbos import WorkflowStatus

from skillsift.errors import InputError, StorageError
from skillsift.execution.approvals import Approval
from skillsift.execution.arguments import plain
from skillsift.execution.database import Database, guarded
from skillsift.execution.durable import FORMAT, QUESTION, WORKFLOW, caller_of, step_event, stored_caller
from skillsift.execution.flow import Flow
from skillsift.execution.plan import plan
from skillsift.execution.policy import Caller
from skillsift.execution.runner import ANONYMOUS, Runner
from skillsift.execution.worker import PREFIX, Worker

Status = Literal[
    "queued", "running", "waiting", "interrupted", "cancelled", "ok", "partial", "failed", "outcome_unknown"
]


@dataclass(frozen=True)
class Job:
    """A job as it stood when it was looked up."""

    id: str
    flow: str
    started: str
    status: Status
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)
    output: Any = None
    message: str = ""
    approval: Approval | None = None  # what a waiting job asks of the user
    topic: str = field(default="", repr=False)  # where the answer to that goes

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "topic"}


class Jobs:
    """Use it in a `with` block. Looking at jobs, or submitting one, runs nothing in this process."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._name = PREFIX + os.urandom(8).hex()
        self._database = Database(runner.policy, runner.router.settings.project, self._name)
        self._client = self._database.client
        self._worker: Worker | None = None
        self._answered: set[tuple[str, str]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._worker:
                self._worker.close()
        finally:
            self._database.close()

    def run(self, flow: Flow, inputs: dict[str, Any] | None = None, caller: Caller = ANONYMOUS) -> Job:
        """Start a job here and wait for it. `caller.ask` gets its questions."""
        return self.wait(self.start(flow, inputs, caller), caller.ask)

    @guarded
    def start(self, flow: Flow, inputs: dict[str, Any] | None = None, caller: Caller = ANONYMOUS) -> str:
        """Start a job in this process, and return its id."""
        order = self._order(flow, inputs, caller)
        worker = self._own_worker()
        job_id = self._enqueue(order, worker.name)
        worker.wake()
        return job_id

    @guarded
    def submit(self, flow: Flow, inputs: dict[str, Any] | None = None, caller: Caller = ANONYMOUS) -> str:
        """Leave a job for any worker, and return its id."""
        return self._enqueue(self._order(flow, inputs, caller), self._database.queue)

    def wait(
        self,
        job_id: str,
        ask: Callable[[Approval], bool] | None = None,
        watch: Callable[[Job], None] = lambda job: None,
    ) -> Job:
        """The job once it has stopped, or waits for an answer that there is no `ask` to give."""
        while True:
            watch(job := self.get(job_id))
            if job.approval and ask:
                self.answer(job, ask(job.approval))
            elif job.status not in ("queued", "running"):
                return job
            sleep(0.1)

    @guarded
    def get(self, job_id: str) -> Job:
        record = self._record(job_id)
        job = self._job(record)
        if job.steps:
            return job
        steps = {
            name: self._client.get_event(job_id, step_event(name), 0) or {"status": "pending"}
            for name in _order_of(record)["plan"]["waits"]
        }
        if job.status in ("cancelled", "interrupted", "failed"):
            cut_off = [name for name, step in steps.items() if step["status"] == "running"]
            steps |= {name: steps[name] | {"status": "interrupted"} for name in cut_off}
        return replace(job, steps=steps)

    @guarded
    def recent(self, limit: int = 20) -> list[Job]:
        """The newest first, without their steps and outputs."""
        records = self._client.list_workflows(name=WORKFLOW, limit=limit, sort_desc=True)
        return [replace(self._job(record), steps={}, output=None) for record in records]

    @guarded
    def answer(self, job: Job, approved: bool) -> None:
        """Give the user's answer to `job.approval`. Never offer this to a model."""
        if not job.approval:
            raise InputError(f"job {job.id} is {job.status}", "Only a waiting job takes an answer.")
        self._client.send(job.id, approved is True, job.topic)
        self._answered.add((job.id, job.topic))

    @guarded
    def cancel(self, job_id: str) -> Job:
        """Running steps are ended within about a second. A job that has finished stays as it is."""
        self._client.cancel_workflow(self._record(job_id).workflow_id)
        return self.get(job_id)

    @guarded
    def resume(self, job_id: str) -> None:
        """Go on here with a job that is cancelled or has lost its process. Any other is left as it is."""
        record = self._record(job_id)
        if record.status in ("SUCCESS", "ERROR") or self._is_looked_after(record):
            return
        order = _order_of(record)
        if record.app_version != FORMAT:
            raise InputError(
                f"job {job_id} was begun by another version of skillsift", "Resume it with that one."
            )
        # A missing skill or grant is said now, while the job can still be resumed with it.
        plan(Flow.model_validate(order["plan"]["flow"]), self._runner, caller_of(order))
        worker = self._own_worker()
        self._client.resume_workflow(job_id, queue_name=worker.name)
        worker.wake()

    def work(self, until: Event) -> None:
        """Run submitted jobs, and those of workers that die, until the event is set."""
        self._worker = Worker(self._name, self._runner, self._database, shared=True)
        while not until.is_set():
            with suppress(StorageError):  # the database may be back by the next round
                self._worker.adopt_orphans()
            until.wait(2)

    def _own_worker(self) -> Worker:
        self._worker = self._worker or Worker(self._name, self._runner, self._database, shared=False)
        return self._worker

    def _order(self, flow: Flow, inputs: dict[str, Any] | None, caller: Caller) -> dict[str, Any]:
        return {
            "plan": plan(flow, self._runner, caller).model_dump(mode="json"),
            "inputs": plain(flow.filled(inputs or {})),
            **stored_caller(caller),
        }

    def _enqueue(self, order: dict[str, Any], queue: str) -> str:
        job_id = os.urandom(6).hex()
        self._client.enqueue(
            {"workflow_name": WORKFLOW, "workflow_id": job_id, "queue_name": queue, "app_version": FORMAT},
            order,
        )
        return job_id

    def _record(self, job_id: str) -> WorkflowStatus:
        if not (records := self._client.list_workflows(workflow_ids=[job_id], name=WORKFLOW)):
            raise InputError(f"there is no job {job_id!r}", "`skillsift flow list` shows the recent ones.")
        return records[0]

    def _job(self, record: WorkflowStatus) -> Job:
        started = datetime.fromtimestamp((record.created_at or 0) / 1000, UTC).isoformat(timespec="seconds")
        job = Job(record.workflow_id, _order_of(record)["plan"]["flow"]["name"], started, "interrupted")
        if record.status == "SUCCESS":
            return replace(job, **(record.output or {}))
        if record.status == "ERROR":
            return replace(job, status="failed", message=str(record.error))
        if record.status == "CANCELLED":
            return replace(job, status="cancelled")
        question = self._client.get_event(job.id, QUESTION, 0)
        if question and (job.id, question["topic"]) not in self._answered:
            return replace(
                job, status="waiting", approval=Approval(**question["approval"]), topic=question["topic"]
            )
        if self._is_looked_after(record):
            return replace(job, status="running" if record.status == "PENDING" else "queued")
        return job

    def _is_looked_after(self, record: WorkflowStatus) -> bool:
        holder = {"PENDING": record.executor_id, "ENQUEUED": record.queue_name}.get(record.status)
        return bool(holder and (not holder.startswith(PREFIX) or self._database.presence.is_alive(holder)))


def _order_of(record: WorkflowStatus) -> Any:
    return record.input and record.input["args"][0]
