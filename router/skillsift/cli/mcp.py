"""skillsift mcp"""

import signal

from skillsift.cli.options import DEFAULT_LIBRARY, Library
from skillsift.cli.serve import LOOPBACK, AllowRun, Host, RoleName, needing_extra, stopping_cleanly
from skillsift.serving.roles import DEFAULT_ROLE, Policy


def command(
    *,
    http: bool = False,
    host: Host = LOOPBACK,
    port: int | None = None,
    role: RoleName = DEFAULT_ROLE,
    allow_run: AllowRun = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Serve the library to an agent over MCP, on standard input and output.

    Args:
        http: Use streamable HTTP instead, at /mcp. --host and --port imply it.
        port: The port (8766); 0 takes a free one.
    """
    policy = Policy.of(library.settings(), role, run=allow_run)
    with needing_extra("mcp"):
        from skillsift.serving.mcp.server import serve_http, serve_stdio
    with stopping_cleanly():
        if http or host != LOOPBACK or port is not None:
            serve_http(library.router, policy, host, 8766 if port is None else port)
        else:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # else the SDK waits for a last line of input
            serve_stdio(library.router, policy, _user_name() if policy.role().run else None)


def _user_name() -> str | None:
    from skillsift.cli.run import user

    return user().name
