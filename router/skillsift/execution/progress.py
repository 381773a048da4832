"""Which step of a workflow comes next. It does no I/O, so a replay decides just as the first run did."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from skillsift.execution.plan import Plan
from skillsift.execution.references import condition, resolved
from skillsift.execution.result import MAY_PASS, CallError, Result

MAX_PARALLEL = 8

_ENDED = ("ok", "error", "skipped")
_FALLS_BACK = (*MAY_PASS, "output_limit", "not_runnable")


@dataclass(frozen=True)
class Attempt:
    step: str
    skill: str
    arguments: dict[str, Any]
    retries: int = 0
    fallback: bool = False
    approval_id: str = ""  # of the call that the user has approved


class Progress:
    def __init__(self, plan: Plan, inputs: dict[str, Any]) -> None:
        self._plan = plan
        self._scope: dict[str, Any] = {"inputs": inputs, "previous": {}}
        self._second_tries: list[Attempt] = []
        self._turns: Counter[tuple[str, int]] = Counter()
        self._stopped_by: list[str] = []
        # A step's status; once it has ended, its envelope. An entry is replaced and never changed.
        self.steps: dict[str, dict[str, Any]] = {name: {"status": "pending"} for name in plan.waits}

    @property
    def stopped(self) -> bool:
        return bool(self._stopped_by)

    def due(self) -> Iterator[Attempt]:
        """The attempts that can start now, each marked as running."""
        while self._second_tries and not self.stopped:
            attempt = self._second_tries.pop(0)
            self.steps[attempt.step] = {"status": "running", "skill": attempt.skill}
            yield attempt
        for name, waits in self._plan.waits.items():
            if (
                self.stopped
                or sum(step["status"] == "running" for step in self.steps.values()) >= MAX_PARALLEL
            ):
                return
            if self.steps[name]["status"] == "pending" and all(
                self.steps[o]["status"] in _ENDED for o in waits
            ):
                yield from self._start(name)

    def wait(self, attempt: Attempt) -> None:
        self.steps[attempt.step] = {"status": "waiting", "skill": attempt.skill}

    def try_again(self, attempt: Attempt) -> None:
        self._second_tries.append(attempt)

    def end(self, attempt: Attempt, result: Result) -> None:
        name, step = attempt.step, self._plan.flow.steps[attempt.step]
        self.steps[name] = result.as_dict(whole=True) | ({"fallback": True} if attempt.fallback else {})
        try:
            if result.ok:
                self._scope[name] = result.result
                self._go_round(name)
            elif step.fallback and not attempt.fallback and result.error_type in _FALLS_BACK:
                skill, args = step.calls()[1]
                self.try_again(Attempt(name, skill, resolved(args, self._scope), fallback=True))
            elif not step.optional or result.error_type == "outcome_unknown":
                self._stopped_by.append(name)
        except CallError as error:
            self._fail(name, error)

    def outcome(self) -> dict[str, Any]:
        """The job's status, and its output or what stopped it."""
        if self.stopped:
            unknown = [
                name for name in self._stopped_by if self.steps[name]["error_type"] == "outcome_unknown"
            ]
            name = (unknown or self._stopped_by)[0]
            message = f"step {name!r}: {self.steps[name]['message']}"
            return {"status": "outcome_unknown" if unknown else "failed", "message": message}
        results = {name: self._scope[name] for name in self.steps if name in self._scope}
        try:
            output = (
                results if self._plan.flow.output is None else resolved(self._plan.flow.output, self._scope)
            )
        except CallError as error:
            return {"status": "failed", "message": f"the output: {error}"}
        failed = [name for name, step in self.steps.items() if step["status"] == "error"]
        if failed:
            return {
                "status": "partial",
                "output": output,
                "message": f"Optional steps failed: {', '.join(failed)}.",
            }
        return {"status": "ok", "output": output}

    def _start(self, name: str) -> Iterator[Attempt]:
        step = self._plan.flow.steps[name]
        try:
            fed = all(needed in self._scope for needed in self._plan.needs[name])
            if not fed or (step.when and not condition(step.when).holds(self._scope)):
                self.steps[name] = {"status": "skipped"}
                return
            attempt = Attempt(name, step.skill, resolved(step.args, self._scope), step.retries)
        except CallError as error:
            self._fail(name, error)
        else:
            self.steps[name] = {"status": "running", "skill": step.skill}
            yield attempt

    def _go_round(self, name: str) -> None:
        loops = self._plan.flow.steps[name].loops
        at = next((at for at, loop in enumerate(loops) if condition(loop.when).holds(self._scope)), None)
        if at is None:
            return
        if self._turns[name, at] >= loops[at].at_most:
            cause = f"{loops[at].when!r} still holds after going back {loops[at].at_most} times"
            raise CallError("loop_limit", cause, "Raise at_most, or ease the condition.")
        self._turns[name, at] += 1
        for other in self._plan.rounds[name][at]:
            self.steps[other] = {"status": "pending"}
            self._scope["previous"] = {
                key: value for key, value in self._scope["previous"].items() if key != other
            }
            if other in self._scope:
                self._scope["previous"][other] = self._scope.pop(other)

    def _fail(self, name: str, error: CallError) -> None:
        step = self._plan.flow.steps[name]
        self._scope.pop(name, None)
        self.steps[name] = error.as_result(step.skill).as_dict()
        if not step.optional:
            self._stopped_by.append(name)
