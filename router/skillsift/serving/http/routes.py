"""The service's operations."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders

from skillsift.errors import InputError
from skillsift.files import parse_json
from skillsift.routing.access import Access, Eligibility
from skillsift.routing.router import Router
from skillsift.routing.selection import Selection
from skillsift.serving.http import shapes
from skillsift.serving.http.metrics import Metrics
from skillsift.serving.refusal import Refusal
from skillsift.serving.roles import Client
from skillsift.serving.service import Service, narrowed


class _Call(Request):
    """A request that has passed the guard."""

    @property
    def caller(self) -> Client:
        client: Client = self.state.client
        return client

    @property
    def service(self) -> Service:
        service: Service = self.app.state.service
        return service

    @property
    def metrics(self) -> Metrics:
        metrics: Metrics = self.app.state.metrics
        return metrics

    async def json(self) -> Any:
        """Within the limits that hold for every JSON file."""
        try:
            return parse_json((await self.body()).decode("utf-8-sig"), "The body")
        except UnicodeError:
            raise HTTPException(422, "The body is not UTF-8. Send JSON in that encoding.") from None
        except InputError as error:
            raise HTTPException(422, str(error)) from None


class _Operation(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_call(request: Request) -> Response:
            # `curl -d` labels JSON as a form. The guard, not the label, keeps other sites' forms out.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            return await handle(_Call(request.scope, request.receive))

        return handle_call


api = APIRouter(route_class=_Operation)

Offset = Annotated[int, Query(ge=0)]


@api.post("/route", response_model=shapes.Selection)
async def route(body: shapes.RouteBody, call: _Call) -> Response:
    """Pick the skills for a request, or none."""

    def select(router: Router) -> Response:
        access = narrowed(call.caller.access, body.access, router.skills)
        selection = router.route(
            body.request, body.k, history=body.history, access=access, abstain=body.abstain
        )
        return JSONResponse(_answer(selection, body, call))

    return await call.service.answer(select, [body.request, *body.history])


@api.post("/batch", response_model=shapes.Selections)
async def batch(body: shapes.BatchBody, call: _Call) -> Response:
    """Route many requests. Each counts against the rate limit."""

    def select(router: Router) -> Response:
        access = narrowed(call.caller.access, body.access, router.skills)
        selections = router.route_many(body.requests, body.k, access=access, abstain=body.abstain)
        return JSONResponse({"selections": [_answer(selection, body, call) for selection in selections]})

    call.caller.owe(len(body.requests[1:]))
    return await call.service.answer(select, body.requests)


def _answer(selection: Selection, asked: shapes.Routing, call: _Call) -> dict[str, Any]:
    call.metrics.selections.labels(selection.outcome).inc()
    answer = selection.as_dict(explain=asked.explain)
    if asked.prompt or asked.instructions:
        block = selection.prompt(asked.budget, instructions=asked.instructions)
        answer |= {"prompt": block, "tokens": block.tokens, "tokens_saved": block.tokens_saved}
    return answer | {"tools": selection.tools(asked.tools)} if asked.tools else answer


@api.get("/skills")
async def skills(
    call: _Call,
    category: str | None = None,
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
) -> shapes.Listing:
    """The skills that you may see, in order of id."""

    def page(router: Router) -> shapes.Listing:
        library = router.skills
        access = narrowed(call.caller.access, Access(categories=category, beta=True), library)
        rows = Eligibility(library, access).visible.nonzero()[0].tolist()
        shown = [shapes.Summary.model_validate(library[row]) for row in rows[offset : offset + limit]]
        return shapes.Listing(skills=shown, total=len(rows))

    return await call.service.answer(page)


@api.get("/skills/{name:path}")
async def skill(name: str, call: _Call) -> shapes.Detail:
    """One skill with its instructions, by name, id or tool name."""
    found = await call.service.answer(lambda router: router.skill(name, call.caller.access))
    return shapes.Detail.model_validate(found)


@api.post("/feedback")
async def feedback(body: shapes.FeedbackBody, call: _Call) -> shapes.Ok:
    """Say which skills a request needed. Your role must have the permission `feedback`."""
    await call.service.learn(call.caller, body.request, body.expect, body.reject, body.history)
    return shapes.Ok()


@api.post("/run", response_model=shapes.Envelope)
async def run(body: shapes.RunBody, call: _Call) -> Response:
    """Call a skill. Your role must have the permission `run`. Hanging up ends the skill's processes."""
    running = asyncio.create_task(
        call.service.run(call.caller, body.name, body.arguments, body.task, body.dry_run)
    )
    hung_up = asyncio.ensure_future(call.receive())
    try:
        await asyncio.wait([running, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if running.done():
            return JSONResponse(running.result())
        raise Refusal("too_slow", "The caller hung up")
    finally:
        running.cancel()
        hung_up.cancel()


@api.get("/results/{result_id}", response_model=shapes.Page)
async def result(result_id: str, call: _Call, offset: Offset = 0) -> dict[str, Any]:
    """A page of a large result that one of your calls gave in summary."""
    return await call.service.read_result(call.caller, result_id, offset)


@api.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(call: _Call) -> Response:
    """For Prometheus. It names no skill and no client."""
    return call.metrics.exposed()
