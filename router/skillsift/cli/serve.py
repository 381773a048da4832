"""skillsift serve"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from cyclopts import Parameter

from skillsift.cli.options import DEFAULT_LIBRARY, Library
from skillsift.errors import InputError, install_advice
from skillsift.serving.live import leave_if_busy
from skillsift.serving.roles import DEFAULT_ROLE, Policy

Host = Annotated[
    str, Parameter(help="The address to listen on (127.0.0.1). Beyond loopback, tokens are needed.")
]
RoleName = Annotated[
    str, Parameter(help="The role of callers without a token of their own, from serve.roles.")
]
AllowRun = Annotated[bool, Parameter(help="Let that role run skills, with your rights.")]

LOOPBACK = "127.0.0.1"


def command(
    *,
    host: Host = LOOPBACK,
    port: int = 8765,
    role: RoleName = DEFAULT_ROLE,
    allow_feedback: bool = False,
    allow_run: AllowRun = False,
    library: Library = DEFAULT_LIBRARY,
) -> None:
    """Route over HTTP, with a playground on the front page.

    Args:
        port: The port (8765); 0 takes a free one.
        allow_feedback: Let that role give feedback, which changes routing for everyone.
    """
    policy = Policy.of(library.settings(), role, feedback=allow_feedback, run=allow_run)
    with needing_extra("serve"):
        from skillsift.serving.http.app import serve
    with stopping_cleanly():
        serve(library.router, policy, host, port)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        leave_if_busy(130)
        raise
    leave_if_busy(0)


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        cause = f"This command needs the '{name}' extra ({error.name} is missing)"
        raise InputError(cause, install_advice(name)) from None
