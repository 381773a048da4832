"""What every request over HTTP passes first, whether it is for the service or for MCP."""

import asyncio
import re
from collections.abc import Container
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillsift.serving.refusal import STATUS, Refusal
from skillsift.serving.roles import Clients, Policy

_LOOPBACK = re.compile(r"localhost\.?|127(\.\d{1,3}){3}|\[::1\]")
_PORT = re.compile(r":\d+$")
_BODY_SECONDS = 30


class Guard:
    """Checks Host and Origin, then token, rate, load and size. The client goes in `request.state.client`."""

    def __init__(
        self, app: ASGIApp, policy: Policy, clients: Clients, *, loopback: bool, public: Container[str] = ()
    ) -> None:
        self._app, self._policy, self._clients = app, policy, clients
        self._loopback, self._public = loopback, public
        self._hosts = {_name(host.lower()) for host in policy.hosts}
        self._under_way = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            self._check_site(request.headers.get("host", "").lower(), request.headers.get("origin"))
            if scope["path"] in self._public:
                return await self._app(scope, receive, send)
            client = request.state.client = self._clients.identify(request.headers.get("authorization", ""))
            client.spend()
            with suppress(ClientDisconnect):
                await self._admit(request, send)
        except Refusal as refusal:
            await refused(refusal)(scope, receive, send)

    def _check_site(self, host: str, origin: str | None) -> None:
        """A web page can reach a loopback port, under its own origin or by pointing its name there."""
        remedy = "The operator can list the name under serve.hosts."
        if self._loopback and not _LOOPBACK.fullmatch(_name(host)) and _name(host) not in self._hosts:
            raise Refusal("forbidden", "The Host header does not name this server", remedy)
        site = host if origin is None else origin.lower().partition("://")[2]
        if site != host and _name(site) not in self._hosts:
            raise Refusal("forbidden", "The request comes from a page on another site", remedy)

    async def _admit(self, request: Request, send: Send) -> None:
        if self._under_way >= self._policy.max_requests:
            raise Refusal("unavailable", "The server is busy", "Try again in a second.", retry_after=1)
        self._under_way += 1
        try:
            unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]

            async def receive() -> Message:
                return unread.pop() if unread else await request.receive()

            await self._app(request.scope, receive, send)
        finally:
            self._under_way -= 1

    async def _body(self, request: Request) -> bytes:
        body, limit = bytearray(), self._policy.max_body
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        raise Refusal(
                            "too_large", f"The body is over {limit:,} bytes", "Send less at a time."
                        )
        except TimeoutError:
            raise Refusal("too_slow", f"The body took over {_BODY_SECONDS} s", "Send it again.") from None
        return bytes(body)


def refused(refusal: Refusal) -> JSONResponse:
    headers = {"Retry-After": str(refusal.retry_after)} if refusal.retry_after else {}
    if refusal.kind == "unauthorized":
        headers["WWW-Authenticate"] = "Bearer"
    envelope = {"status": "error", "error_type": refusal.kind, "message": str(refusal)}
    return JSONResponse(envelope, STATUS[refusal.kind], headers)


def _name(host: str) -> str:
    return _PORT.sub("", host)
