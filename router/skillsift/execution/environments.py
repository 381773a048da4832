"""A cached virtual environment for each skill that has requirements."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from skillsift.catalog.skill import Skill
from skillsift.execution.process import run_process
from skillsift.execution.result import UNSETTLED, CallError
from skillsift.execution.storage import digest, private_folder
from skillsift.execution.waiting import Limits
from skillsift.files import read_text

INSTALL_SECONDS = 600

# What uv needs in order to find the user's package index. A package's build script sees no other secret.
_INSTALLER_VARIABLES = (
    "UV_",
    "XDG_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "APPDATA",
    "LOCALAPPDATA",
)


def requirements(skill: Skill) -> list[str]:
    """The lines of the skill's requirements.txt that ask for something."""
    if not (skill.entry and skill.folder and (path := skill.folder / "requirements.txt").is_file()):
        return []
    return [
        text for line in read_text(path).splitlines() if (text := line.strip()) and not text.startswith("#")
    ]


def python_for(skill: Skill, cache: Path, limits: Limits) -> str:
    """The interpreter that has the skill's requirements, which are installed on first use."""
    if not (lines := requirements(skill)):
        return sys.executable
    home = cache / "environments" / digest(skill.folder, lines, sys.version, sys.base_prefix)
    python, ready = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"), home / "ready"
    if not ready.exists():
        with _alone(home, limits):
            if not ready.exists():
                slow = replace(limits, seconds=INSTALL_SECONDS)
                _uv(skill, slow, "venv", "--clear", "--no-project", "--python", sys.executable, str(home))
                install = ("pip", "install", "--compile-bytecode", "--python", str(python), "-r", "-")
                _uv(skill, slow, *install, stdin="\n".join(lines))
                ready.touch()
    return str(python)


@contextmanager
def _alone(home: Path, limits: Limits) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(private_folder(home.parent) / f"{home.name}.lock")
    while not lock.is_locked:
        limits.check_cancelled()
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        yield
    finally:
        lock.release()


def _uv(skill: Skill, limits: Limits, *arguments: str, stdin: str = "") -> None:
    from uv import find_uv_bin

    variables = [name for name in os.environ if name.upper().startswith(_INSTALLER_VARIABLES)]
    cause = f"the requirements of {skill.name!r} could not be installed"
    try:
        command = [find_uv_bin(), "--quiet", *arguments]
        ended = run_process(command, limits, variables=variables, folder=skill.folder, stdin=stdin)
    except FileNotFoundError:
        raise CallError("install_failed", f"{cause}: uv is missing", "Run: pip install uv") from None
    except CallError as error:
        if error.error_type not in UNSETTLED:
            raise
        cause = f"{cause}: {error.problem.cause}"  # and so the skill itself never began
        raise CallError("install_failed", cause, "Check the network.", **error.details) from None
    if ended.code:
        raise CallError("install_failed", cause, "Check its requirements.txt.", output=ended.tail)
