"""The HTTP service, put together: operations, probes, the playground, and errors in one shape."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException

from skillsift.errors import SkillsiftError, describe
from skillsift.routing.router import Router
from skillsift.serving.guard import refused
from skillsift.serving.http import shapes
from skillsift.serving.http.metrics import Metrics
from skillsift.serving.http.routes import api
from skillsift.serving.listening import Listener
from skillsift.serving.live import LiveRouter
from skillsift.serving.refusal import STATUS, Kind, Refusal
from skillsift.serving.roles import Policy
from skillsift.serving.service import Service

PUBLIC = ("/", "/playground.js", "/openapi.json", "/health", "/ready")  # these say nothing about any skill
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'"
)
_KINDS: dict[int, Kind] = {status: kind for kind, status in STATUS.items()}


def serve(load: Callable[[], Router], policy: Policy, host: str, port: int) -> None:
    listener = Listener(policy, host, port)
    with LiveRouter(load) as live:
        app = application(Service(live, policy))
        listener.serve(app.state.metrics.measuring(listener.guarded(app, PUBLIC)), live)


def application(service: Service) -> FastAPI:
    """It expects a Guard in front of it."""
    app = FastAPI(
        title="skillsift",
        version=version("skillsift"),
        docs_url=None,  # these two pages would load scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={status: {"model": shapes.Refused, "description": kind} for kind, status in STATUS.items()},
    )
    app.state.service, app.state.metrics = service, Metrics(service.live)
    app.include_router(api)
    app.include_router(_public)
    for kind in (SkillsiftError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    _declare_tokens(app.openapi())
    return app


_public = APIRouter()


@_public.get("/health")
async def health() -> shapes.Ok:
    """The process is alive."""
    return shapes.Ok()


@_public.get("/ready")
async def ready(request: Request) -> shapes.Ok:
    """The library and its model are loaded."""
    if not request.app.state.service.live.now():
        raise Refusal("unavailable", "The server is still loading", "Try again in a second.", retry_after=1)
    return shapes.Ok()


@_public.get("/", include_in_schema=False)
async def playground() -> Response:
    page = Path(__file__).with_name("playground.html")
    return FileResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY})


@_public.get("/playground.js", include_in_schema=False)
async def playground_script() -> Response:
    return FileResponse(Path(__file__).with_name("playground.js"), media_type="text/javascript")


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, SkillsiftError):
        return refused(Refusal.of(error))
    remedy = "/openapi.json describes the service."
    if isinstance(error, HTTPException):
        response = refused(Refusal(_KINDS.get(error.status_code, "invalid_request"), error.detail, remedy))
        response.headers.update(error.headers or {})
        return response
    findings: Any = error  # has the `errors()` of pydantic's own
    return refused(Refusal("invalid_request", describe(findings)[:2000], remedy))


def _declare_tokens(document: dict[str, Any]) -> None:
    """FastAPI does not know of the guard."""
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path in document["paths"].keys() - PUBLIC:
        for operation in document["paths"][path].values():
            operation["security"] = [{"token": []}]
