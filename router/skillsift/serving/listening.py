"""Putting a server on a port."""

import socket
import sys
from collections.abc import Container
from concurrent.futures import Future
from ipaddress import ip_address
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from skillsift.errors import InputError
from skillsift.serving.guard import Guard
from skillsift.serving.live import LiveRouter
from skillsift.serving.roles import TOKEN_VARIABLE, Clients, Policy

_GRACE = 10  # seconds, for requests under way when the server is stopped


class Listener:
    """An open port. Settings that would be unsafe on it are refused before it opens."""

    def __init__(self, policy: Policy, host: str, port: int) -> None:
        self._policy, self._clients = policy, Clients(policy)
        try:
            family, *_, address = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)[0]
            self._loopback = ip_address(address[0]).is_loopback
            self._check_tokens(host)
            self._socket = socket.create_server((address[0], port), family=family, backlog=2048)
        except (OSError, OverflowError, UnicodeError) as error:
            cause = f"Cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}"
            raise InputError(cause, "Choose another with --host or --port.") from None
        bound, port = self._socket.getsockname()[:2]
        self.url = f"http://[{bound}]:{port}" if ":" in bound else f"http://{bound}:{port}"

    def guarded(self, app: ASGIApp, public: Container[str] = ()) -> ASGIApp:
        return Guard(app, self._policy, self._clients, loopback=self._loopback, public=public)

    def serve(self, app: ASGIApp, live: LiveRouter, path: str = "") -> None:
        """Until a signal stops it, or the library turns out not to load."""
        config = uvicorn.Config(
            app,
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE,
        )
        server, loading = uvicorn.Server(config), live.ready_for()

        def stop_if_failed(loaded: Future[Any]) -> None:
            server.should_exit |= loaded.exception() is not None

        loading.add_done_callback(stop_if_failed)
        print(f"Listening on {self.url}{path}", file=sys.stderr, flush=True)
        with self._socket:
            server.run([self._socket])
        if loading.done():
            loading.result()

    def _check_tokens(self, host: str) -> None:
        if (anyone := self._clients.anonymous) is None:
            return
        exposures = {
            f"Other machines can reach {host}": not self._loopback,
            "Other machines can reach the names in serve.hosts": self._policy.hosts,
            "Any user of this machine could run skills with your rights": anyone.role.run,
        }
        for exposure in filter(exposures.get, exposures):
            remedy = f"Set {TOKEN_VARIABLE} to a long random text, or list tokens under serve.tokens."
            raise InputError(f"{exposure}, so the server needs a token", remedy)
