"""What the HTTP service and the MCP server do for a client, off the event loop and within its role."""

import asyncio
import glob
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING, Any

from skillsift.errors import InputError
from skillsift.index.library import Library
from skillsift.routing.access import Access, Eligibility
from skillsift.routing.router import Router
from skillsift.serving.live import LiveRouter
from skillsift.serving.refusal import Refusal
from skillsift.serving.roles import Client, Policy

if TYPE_CHECKING:
    from skillsift.execution import Caller, Runner


class Service:
    def __init__(self, live: LiveRouter, policy: Policy) -> None:
        self.live, self.policy = live, policy
        self._workers = ThreadPoolExecutor(min(max(os.process_cpu_count() or 1, 2), 8), "skillsift-worker")
        self._runs = 0

    async def answer[T](self, work: Callable[[Router], T], requests: Sequence[str] = ()) -> T:
        """Do `work` in a worker, once the router is ready for these requests. Waiting occupies no worker."""
        deadline = monotonic() + self.policy.patience

        def attempt() -> T | Future[Router]:
            if monotonic() > deadline:
                raise Refusal("unavailable", "The server is busy", "Try again soon.", retry_after=5)
            for request in requests or [""]:
                if not (ready := self.live.ready_for(request)).done():
                    return ready
                router = ready.result()
            return work(router)

        while isinstance(outcome := await asyncio.wrap_future(self._workers.submit(attempt)), Future):
            try:
                await asyncio.wait_for(asyncio.wrap_future(outcome), deadline - monotonic())
            except TimeoutError:
                cause = "The server is still loading a model or indexing the skills"
                raise Refusal("unavailable", cause, "Try again soon.", retry_after=5) from None
        return outcome

    async def learn(
        self,
        client: Client,
        request: str,
        expect: Iterable[str],
        reject: Iterable[str],
        history: Sequence[str],
    ) -> None:
        """Record feedback. The next request, from any client, already gains from it."""
        from skillsift.tuning import record_feedback

        def record(router: Router) -> None:
            # By id: a name that is unique for this client may also be a hidden skill's.
            wanted, unwanted = (
                [router.skill(name, client.access).id for name in names] for names in (expect, reject)
            )
            record_feedback(router, request, expect=wanted, reject=unwanted, history=history)

        client.require("feedback")
        await self.answer(record)

    async def run(
        self, client: Client, name: str, arguments: dict[str, Any], task: str | None = None, dry: bool = False
    ) -> dict[str, Any]:
        """A call's envelope, whether or not the call succeeded."""
        caller = _caller(client, task)
        if dry:
            return await self.answer(lambda _: self._runner.dry_run(name, arguments, caller).as_dict())
        runner = await self.answer(lambda _: self._runner)
        if self._runs >= self.policy.max_runs:
            cause = f"{self._runs} skills are running already"
            raise Refusal("unavailable", cause, "Try again soon.", retry_after=1)
        self._runs += 1
        try:
            return (await runner.run_async(name, arguments, caller)).as_dict()
        finally:
            self._runs -= 1

    async def read_result(self, client: Client, result_id: str, offset: int) -> dict[str, Any]:
        caller = _caller(client)
        runner = await self.answer(lambda _: self._runner)
        try:
            return await self.answer(lambda _: runner.read(result_id, caller, offset=offset))
        except InputError as error:
            raise Refusal("not_found", error.problem.cause, error.problem.remedy) from None

    @cached_property
    def _runner(self) -> Runner:
        from skillsift.execution import Runner

        return Runner(self.live.ready_for().result())


def _caller(client: Client, task: str | None = None) -> Caller:
    client.require("run")
    from skillsift.execution import Caller

    return Caller(client.name, client.access, task)


def narrowed(role: Access, asked: Access, library: Library) -> Access:
    """What a client asks for, kept within what its role may get."""
    allow: Iterable[str] | None = role.allow if asked.allow is None else asked.allow
    if role.allow is not None and asked.allow is not None:
        rows = (Eligibility(library, role).allowed & Eligibility(library, asked).allowed).nonzero()[0]
        ids = (library.records[row].id for row in rows)
        allow = [glob.escape(each) if "*" in each or "?" in each else each for each in ids]
    lists = [set(map(str.casefold, each.categories)) for each in (role, asked) if each.categories is not None]
    categories = set.intersection(*lists) if lists else None
    return Access(allow, role.enable | asked.enable, categories, role.beta and asked.beta)
