"""skillsift run"""

import getpass
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import Annotated

from cyclopts import Parameter

from skillsift.cli.approve import ask, has_terminal
from skillsift.cli.options import DEFAULT_LIBRARY, Json, Library
from skillsift.cli.output import print_json, print_text, printable
from skillsift.errors import InputError
from skillsift.execution.calls import MAX_CHARACTERS, Call, parse_arguments, parse_calls
from skillsift.execution.policy import Caller
from skillsift.execution.result import CallError, Result
from skillsift.execution.runner import Runner

Grants = Annotated[
    tuple[str, ...], Parameter(help="Allow a permission, env:NAME or install. Repeatable; patterns work.")
]
_Text = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


def command(
    name: str | None = None,
    /,
    *,
    args: _Text = None,
    reply: _Text = None,
    grant: Grants = (),
    dry_run: bool = False,
    whole: bool = False,
    read: str | None = None,
    offset: int = 0,
    json: Json = False,
    library: Library = DEFAULT_LIBRARY,
) -> int:
    """Run a skill. It has all of your rights: a subprocess is no sandbox.

    Args:
        name: The skill.
        args: Its arguments, as a JSON object; - reads standard input.
        reply: Instead, run the calls in this reply of a model; - reads standard input.
        dry_run: Check the call, and run nothing.
        whole: Print a large result whole, not summarised.
        read: Instead, print a page of the large result with this id.
        offset: Where that page starts.
    """
    if [name, reply, read].count(None) != 2 or (args is not None and name is None):
        raise InputError(
            "Give one of a skill's name, --reply and --read", "As in: skillsift run NAME --args '{}'"
        )
    runner, caller = runner_for(library, grant), user()
    if read:
        print_json(runner.read(read, caller, offset=offset))
        return 0
    try:
        calls = [Call(name, parse_arguments(_given(args)))] if name else parse_calls(_given(reply))
        with stop_signal() as cancel:
            run = runner.dry_run if dry_run else partial(runner.run, cancel=cancel)
            results = [run(call.skill, call.arguments, caller) for call in calls]
    except CallError as error:
        results = [error.as_result(name or "")]
    if not results:
        raise InputError("The reply holds no call", 'A call looks like {"skill": "NAME", "params": {}}.')
    for result in results:
        if json:
            print_json(result.as_dict(whole=whole), indent=2 if name else None)
        else:
            _print(result, whole)
    return int(not all(result.ok for result in results))


def runner_for(library: Library, grants: tuple[str, ...] = ()) -> Runner:
    return Runner(library.router(keywords_only=True), grants={"*": grants})


def user() -> Caller:
    try:
        name = getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        name = None
    return Caller(name, ask=ask if has_terminal() else None)


@contextmanager
def stop_signal() -> Iterator[Event]:
    """Set by the first Ctrl-C or SIGTERM. A second acts as it always does."""
    stop = Event()

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def on_signal(*_: object) -> None:
        stop.set()
        restore()

    usual = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        restore()


def _given(text: str | None) -> str | None:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read(4 * MAX_CHARACTERS + 4).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8", "Convert it, and try again.") from None


def _print(result: Result, whole: bool) -> None:
    envelope = result.as_dict(whole=whole)
    if not result.ok:
        failure = f"{result.output}\n{result.error_code or result.error_type}: {result.message}"
        print(printable(failure.lstrip()), file=sys.stderr)
        return
    print_text(envelope["result"]) if isinstance(result.result, str) else print_json(envelope["result"])
    if envelope.get("summarised"):
        print(f"That is a summary. For the whole: skillsift run --read {result.result_id}", file=sys.stderr)
