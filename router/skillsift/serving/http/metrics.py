"""What the service counts, for Prometheus."""

from collections.abc import Callable
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillsift.routing.router import Router
from skillsift.serving.live import LiveRouter

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self, live: LiveRouter) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.selections = Counter("skillsift_selections", "Requests routed", ["outcome"], registry=registry)
        self._seconds = Histogram(
            "skillsift_http_seconds",
            "Time to answer",
            ["path", "status"],
            registry=registry,
            buckets=_BUCKETS,
        )

        def of_router(count: Callable[[Router], int]) -> Callable[[], float]:
            return lambda: count(router) if (router := live.now()) else 0

        gauges = (
            ("skills", "Skills in the library", of_router(lambda router: len(router.skills))),
            ("problems", "Files that could not be read", of_router(lambda router: len(router.problems))),
            ("reloads", "Reloads since the start", lambda: live.reloads),
            ("reload_failing", "1 while the library cannot be read again", lambda: bool(live.trouble)),
        )
        for name, about, read in gauges:
            Gauge(f"skillsift_{name}", about, registry=registry).set_function(read)

    def exposed(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def measuring(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            began = perf_counter()

            async def sending(message: Message) -> None:
                if message["type"] == "http.response.start":
                    # The route's pattern, not the path, which a caller chooses and may hold a skill's name.
                    path = getattr(scope.get("route"), "path_format", "other")
                    self._seconds.labels(path, message["status"]).observe(perf_counter() - began)
                await send(message)

            await app(scope, receive, sending)

        return measured
