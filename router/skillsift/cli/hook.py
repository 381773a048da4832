"""skillsift hook. It runs before every prompt, so all other imports wait until they are needed."""

import os
import sys

from skillsift.serving.hook.client import relay

_BY_HAND = ("--check", "--install", "--remove", "--stop", "--help", "-h")


def hook(arguments: list[str]) -> int:
    """Never 2, which makes a host block the prompt."""
    is_typed = os.isatty(0) and not arguments
    if is_typed or any(argument.partition("=")[0] in _BY_HAND for argument in arguments):
        from skillsift.cli.app import run

        return min(run(["hook", *(arguments or ["--help"])]), 1)
    relay(arguments)
    return 0


def command(
    *,
    install: str | None = None,
    remove: str | None = None,
    project: bool = False,
    yes: bool = False,
    check: bool = False,
    stop: bool = False,
    skills: tuple[str, ...] = (),
    model: str | None = None,
    keywords_only: bool = False,
) -> int:
    """Point an agent to the skills for each prompt. A host runs this, with its JSON on standard input.

    Args:
        install: Add the hook to the settings of claude, codex or gemini. The change is shown first.
        remove: Take it out of that host's settings.
        project: Change this folder's settings, not your own.
        yes: Save the change without asking.
        check: Say what is wrong, if anything. It also builds the index.
        stop: Stop the resident process. The next prompt starts another.
        skills: A folder, catalogue file, zip file or git URL. Repeatable.
        model: A sentence-transformers model, by name or folder.
        keywords_only: Use no model.
    """
    from skillsift.errors import InputError
    from skillsift.serving.hook import checking

    if sum([install is not None, remove is not None, check, stop]) != 1:
        raise InputError("The hook does one thing at a time", "Give --install, --remove, --check or --stop.")
    flags = [f"--skills={root}" for root in skills]
    flags += [f"--model={model}"] * bool(model) + ["--keywords-only"] * keywords_only
    if check:
        return _check(flags)
    if stop:
        print(f"Stopped process {process}." if (process := checking.stop()) else "No process was running.")
        return 0
    return _change(install or remove or "", flags if install else None, project, yes)


def _check(flags: list[str]) -> int:
    from skillsift.cli.output import print_text
    from skillsift.serving.hook.checking import check

    levels = set()
    for level, text in check(flags):
        print_text(f"{level:8}{text}")
        levels.add(level)
    return int("problem" in levels)


def _change(name: str, flags: list[str] | None, project: bool, yes: bool) -> int:
    """Installs with these flags, or removes where they are None."""
    from pathlib import Path

    from skillsift.cli.output import print_text
    from skillsift.serving.hook.installing import host_named, install, remove

    host = host_named(name)
    file = Path.cwd() / host.project_file if project else host.user_file()
    change = remove(host, file) if flags is None else install(host, file, flags)
    if not change.diff():
        print_text(f"{file} needs no change.")
        return 0
    print_text(change.diff())
    if not (yes or _is_confirmed()):
        print("Nothing was changed. To save without being asked, add --yes.")
        return 1
    change.save()
    next_steps = f" Run `skillsift hook --check` to build the index. {host.last_step}"
    print_text(f"Saved {file}.{'' if flags is None else next_steps}".strip())
    return 0


def _is_confirmed() -> bool:
    if not os.isatty(0):
        return False
    print("Save this change? [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
