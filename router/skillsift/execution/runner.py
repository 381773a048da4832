"""A call to a result: find, validate, permit, confirm, run, mask, log."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event, Lock
from time import perf_counter
from typing import TYPE_CHECKING, Any

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, SkillsiftError, StorageError, UnknownSkillError
from skillsift.execution.approvals import Approval, Approvals
from skillsift.execution.arguments import checked_arguments
from skillsift.execution.calls import parse_arguments, parse_calls
from skillsift.execution.entries import Site, invoke
from skillsift.execution.masking import masked, masked_for_log, variable_secrets
from skillsift.execution.policy import Caller, Policy, check_permitted
from skillsift.execution.purity import ResultCache
from skillsift.execution.result import MAY_PASS, UNSETTLED, CallError, Result, summarise, to_json
from skillsift.execution.storage import Shelf, digest, private_file
from skillsift.execution.waiting import Limits, in_thread
from skillsift.files import append_line

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from skillsift.routing.router import Router

ANONYMOUS = Caller()

_TALLIES = 100_000  # remembered, so that a server's memory stays bounded
_logger = logging.getLogger("skillsift")


@dataclass
class _Run:
    """One call on its way, with what is known of it so far."""

    name: str
    arguments: Any
    caller: Caller
    cancel: Event
    loop: AbstractEventLoop | None = None
    skill: Skill | None = None
    retries: int = 0

    @property
    def folder(self) -> Path:
        return self.caller.folder or Path.cwd()

    @property
    def secrets(self) -> list[str]:
        return variable_secrets(self.skill) if self.skill else []


class Runner:
    """Runs a router's skills. One runner serves any number of threads and callers.

    `grants` adds to those in the user's settings: a skill's name or id, or "*", to what it may have.
    """

    def __init__(self, router: Router, *, grants: Mapping[str, Iterable[str]] | None = None) -> None:
        self.router = router
        self.policy = router.settings.section("run", Policy)
        self.approvals = Approvals(self.policy.data)
        self.log = self.policy.data / "calls.jsonl"
        self._grants = {
            key: [given] if isinstance(given, str) else list(given) for key, given in (grants or {}).items()
        }
        self._kept = Shelf(self.policy.data / "results")
        self._cache = ResultCache(router.settings.cache / "results")
        self._tallies: Counter[tuple[str | None, str, str]] = Counter()
        self._tallying = Lock()

    def run(
        self,
        name: str,
        arguments: dict[str, Any] | str | None = None,
        caller: Caller = ANONYMOUS,
        *,
        retries: int = 0,
        cancel: Event | None = None,
    ) -> Result:
        """Call a skill. Whatever goes wrong comes back in the result. Only safe skills are retried."""
        return self._logged(_Run(name, arguments, caller, cancel or Event()), retries)

    async def run_async(
        self,
        name: str,
        arguments: dict[str, Any] | str | None = None,
        caller: Caller = ANONYMOUS,
        *,
        retries: int = 0,
    ) -> Result:
        """As `run`. Cancelling the task ends the skill's processes before it goes on."""
        import asyncio

        run = _Run(name, arguments, caller, Event(), asyncio.get_running_loop())
        work = asyncio.wrap_future(in_thread(lambda: self._logged(run, retries)))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            run.cancel.set()
            await asyncio.wait([work], timeout=5)
            raise

    def run_reply(self, reply: object, caller: Caller = ANONYMOUS) -> list[Result]:
        """Run, in order, each call in a model's reply."""
        try:
            calls = parse_calls(reply)
        except CallError as error:
            return [error.as_result()]
        return [self.run(call.skill, call.arguments, caller) for call in calls]

    def dry_run(
        self, name: str, arguments: dict[str, Any] | str | None = None, caller: Caller = ANONYMOUS
    ) -> Result:
        """Check a call, and neither run, install, count nor log anything."""
        try:
            skill = self.permitted(name, caller)
            checked = checked_arguments(skill, parse_arguments(arguments))
        except CallError as error:
            return error.as_result(name)
        return Result(
            "ok", skill.name, skill.version, {"dry_run": True, "arguments": checked, "confirm": skill.confirm}
        )

    def permitted(self, name: str, caller: Caller = ANONYMOUS) -> Skill:
        """The skill, if this caller may run it here. Raises CallError."""
        try:
            skill = self.router.skill(name, caller.access)
            check_permitted(skill, caller, self.policy, self._grants)
        except UnknownSkillError as error:
            raise CallError("unknown_skill", str(error)) from None
        except InputError as error:
            raise CallError("not_runnable", str(error)) from None
        if skill.fault:
            raise CallError("not_runnable", f"{skill.name!r} cannot run: {skill.fault}", "Tell the user.")
        if absent := [other for other in skill.dependencies if not self.router.skills.rows(other)]:
            raise CallError(
                "not_runnable", f"{skill.name!r} depends on {absent[0]}", "Add that to the library."
            )
        return skill

    def read(self, result_id: str, caller: Caller = ANONYMOUS, *, offset: int = 0) -> dict[str, Any]:
        """A page of a large result, as JSON text, for the caller who got it."""
        text = self._kept.get(digest(result_id, caller.name))
        if text is None or offset < 0:
            remedy = "Check the id and the offset; results are kept for a week."
            raise InputError(f"there is no result {result_id!r} to read at {offset}", remedy)
        end = offset + self.policy.max_result
        return {
            "text": text[offset:end],
            "next_offset": end if end < len(text) else None,
            "characters": len(text),
        }

    def _logged(self, run: _Run, retries: int) -> Result:
        began = perf_counter()
        try:
            private_file(self.log)  # a call that cannot be logged does not run
            result = self._finished(run, self._attempted(run, retries))
        except StorageError as error:
            return Result("error", run.name, error_type="storage_error", message=str(error))
        except KeyboardInterrupt:  # the skill may have had effects, so the log must show it
            self._write(run, CallError("cancelled", "The call was interrupted.").as_result(run.name))
            raise
        result = replace(result, retries=run.retries, elapsed_ms=round((perf_counter() - began) * 1000, 1))
        self._write(run, result)
        return result

    def _attempted(self, run: _Run, retries: int) -> Result:
        try:
            run.arguments = parse_arguments(run.arguments)
            skill = run.skill = self.permitted(run.name, run.caller)
            run.arguments = checked_arguments(skill, run.arguments)
            self._admit(run, skill)
            key = self._cache.key(skill, run.arguments, run.folder, run.caller.name)
            if key and (text := self._cache.get(key)):
                return Result("ok", result=json.loads(text), cached=True)
            value = masked(self._invoked(run, skill, retries), run.secrets)
            if key:
                self._cache.put(key, to_json(value))
            return Result("ok", result=value)
        except CallError as error:
            return error.as_result(run.name, run.secrets)

    def _admit(self, run: _Run, skill: Skill) -> None:
        """Count the call against its task, unless the user has yet to allow it."""
        self._tally(run.caller, skill, 1)
        try:
            if skill.confirm:
                self._confirm(run, skill)
        except SkillsiftError:
            self._tally(run.caller, skill, -1)
            raise

    def _tally(self, caller: Caller, skill: Skill, change: int) -> None:
        if caller.task is None:
            return
        key, limit = (caller.name, caller.task, skill.id), self.policy.calls_per_task
        with self._tallying:
            if self._tallies[key] + change > limit:
                cause = f"this task has already called {skill.name!r} {limit} times"
                raise CallError("call_limit", cause, "Use the results that you have, or ask the user.")
            self._tallies[key] += change
            if len(self._tallies) > _TALLIES:
                del self._tallies[next(iter(self._tallies))]

    def _confirm(self, run: _Run, skill: Skill) -> None:
        shown = json.loads(to_json(run.arguments))  # a copy, so that asking cannot change what runs
        source = str(skill.folder or skill.id)
        approval = Approval(skill.name, skill.version, source, shown, run.caller.name, str(run.folder))
        if run.caller.ask:
            if run.caller.ask(approval) is not True:
                raise CallError("declined", "the user declined this call", "Do not repeat it.")
        elif not self.approvals.redeem(approval):
            remedy = (
                "Ask them to run `skillsift approve` in their terminal, then send the very same call again."
            )
            cause = f"{skill.name!r} runs only once the user approves these arguments"
            raise CallError("confirmation_required", cause, remedy, approval_id=approval.id)

    def _invoked(self, run: _Run, skill: Skill, retries: int) -> Any:
        site = Site(run.folder, self.router.settings.cache, run.loop)
        limits = Limits(skill.timeout or self.policy.timeout, self.policy.max_output, run.cancel)
        while True:
            try:
                return invoke(skill, run.arguments, site, limits)
            except CallError as error:
                if error.error_type in UNSETTLED and not is_repeatable(skill):
                    remedy = "It may have taken effect: check that before you call it again."
                    raise CallError(error.error_type, error.problem.cause, remedy, **error.details) from None
                if run.retries >= retries or not is_repeatable(skill) or error.error_type not in MAY_PASS:
                    raise
            run.cancel.wait(min(0.5 * 2**run.retries, 30))
            run.retries += 1

    def _finished(self, run: _Run, result: Result) -> Result:
        """Named, and kept whole where it is too large for a model."""
        if run.skill:
            result = replace(result, skill=run.skill.name, version=run.skill.version)
        if len(text := to_json(result.result)) <= self.policy.max_result:
            return result
        result_id = os.urandom(8).hex()
        try:
            self._kept.put(digest(result_id, run.caller.name), text)
        except StorageError as error:  # the skill has run, so its result goes back whole
            _logger.warning("%s", error)
            return result
        return replace(result, result_id=result_id)

    def _write(self, run: _Run, result: Result) -> None:
        # Text that did not parse may hold a secret that no field name gives away.
        arguments = run.arguments if isinstance(run.arguments, dict) else None
        record: dict[str, Any] = {
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "caller": run.caller.name,
        }
        record |= {"task": run.caller.task, "arguments": arguments, "retries": 0} | result.as_dict()
        try:
            record = masked(record, run.secrets)
            record = masked_for_log(record, run.skill.input_schema if run.skill else None)
            record["arguments"] = summarise(json.loads(json.dumps(record["arguments"], default=str)), 10_000)
            append_line(self.log, to_json(record))
        except (StorageError, TypeError, RecursionError) as error:
            _logger.warning("%s: the call to %r was not logged (%s)", self.log, result.skill, error)


def is_repeatable(skill: Skill) -> bool:
    return skill.pure or skill.idempotent or not (skill.entry or skill.function)
