"""The hook fails in silence, so this goes through its steps aloud."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Literal, NamedTuple

from skillsift.errors import InputError, SkillsiftError, counted
from skillsift.routing.router import Router
from skillsift.serving.hook import client
from skillsift.serving.hook.hosts import HOSTS, Host, read_settings
from skillsift.serving.hook.installing import installed
from skillsift.serving.hook.project import Project, enclosing

Flags = tuple[str, ...]


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str


def check(flags: Sequence[str]) -> Iterator[Finding]:
    """For the working folder. Without flags, it takes those of each installed hook."""
    in_use: list[Flags | None] = []
    for host in HOSTS.values():
        yield from _tried(partial(_host, host, in_use))
    if not in_use:
        yield Finding("note", f"No host has the hook. Add it: skillsift hook --install {'|'.join(HOSTS)}")
    for each in [tuple(flags)] if flags or not in_use else dict.fromkeys(in_use):
        if each is not None:
            yield from _tried(partial(_answering, list(each)))


def stop() -> int | None:
    """Ask the resident process to exit, and give its id; None where there was none."""
    here = Path.cwd()
    with chdir(here):
        reply = client.ask("stop", str(here), [], start=False) if client.HAS_RESIDENT else b""
    return int(reply[1:]) if reply else None


def _tried(step: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    try:
        yield from step()
    except (SkillsiftError, OSError, ValueError) as error:
        yield Finding("problem", str(error))


def _host(host: Host, in_use: list[Flags | None]) -> Iterator[Finding]:
    for file in dict.fromkeys([host.user_file(), Path.cwd() / host.project_file]):
        settings = read_settings(file)
        for hook in installed(host, settings):
            is_own = file == host.user_file()  # a cloned project's flags could name any folder or address
            in_use.append(tuple(hook.flags) if is_own or not hook.flags else None)
            if in_use[-1] is None:
                yield Finding("note", f"To check the hook in {file}, add its flags to this command.")
            if not shutil.which(os.path.expandvars(Path(hook.program).expanduser())):
                raise InputError(
                    f"the hook's program {hook.program} is gone", "Install the hook again.", file
                )
            if settings.get("disableAllHooks"):
                raise InputError("'disableAllHooks' switches the hook off", "Remove that setting.", file)
            yield Finding("ok", f"{host.title} has the hook, in {file}. {host.last_step}".strip())
    if host.opt_outs(enclosing(Path.cwd())).everything:
        yield Finding("note", f"{host.title} has every skill switched off, so the hook adds nothing there.")


def _answering(flags: list[str]) -> Iterator[Finding]:
    project = Project.of(Path.cwd(), Path.cwd(), flags)
    router, roots = Router.load(settings=project.settings), ", ".join(project.settings.skills)
    yield from (Finding("note", str(problem)) for problem in router.problems)
    if not (count := len(router.skills)):
        raise InputError(f"There are no skills in {roots}", "Add some, or name their folder with --skills.")
    yield Finding("ok", f"The index is ready, with {counted(count, 'skill')} from {roots}.")
    if client.HAS_RESIDENT:
        yield from _resident(flags)
    else:
        yield Finding("note", "This system has no Unix sockets, so each prompt loads the model anew.")


def _resident(flags: list[str]) -> Iterator[Finding]:
    here = Path.cwd()
    with chdir(here):
        try:
            client.ask("check", str(here), flags)  # this one may have to start it
            began = perf_counter()
            reply = client.ask("check", str(here), flags)
        except TimeoutError:
            reply = b""
        log = Path.cwd() / f"{client.resident_name()}.log"
    if reply.startswith(client.ANSWERED):
        yield Finding("ok", f"The resident process answers in {1000 * (perf_counter() - began):.0f} ms.")
    else:
        yield Finding("problem", reply[1:].decode() or f"The resident process does not answer. See {log}.")
    if log.is_file() and (lines := log.read_text("utf-8", "replace").splitlines()):
        yield Finding("note", f"The last line of {log} is: {lines[-1]}")
