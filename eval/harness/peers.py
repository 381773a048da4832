"""The peers' own environment, and how the scripts in eval/peers are run in it."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from skillsift.errors import InputError

SCRIPTS = Path(__file__).resolve().parents[1] / "peers"
REQUIREMENTS = SCRIPTS / "requirements.txt"

_CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
_QUIET = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "SEMANTIC_ROUTER_LOG_LEVEL": "ERROR",
}
_ONE_POOL = {"OPENBLAS_NUM_THREADS": "1"}  # NumPy's spinning threads would slow the peer's encoder


class Peers:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.variables = _QUIET | _ONE_POOL

    def command(self, script: str) -> list[str]:
        return [str(self._python), str(SCRIPTS / script)]

    def ask(self, script: str, **job: object) -> Any:
        with self.conversation(script) as ask:
            return ask(**job)

    @contextmanager
    def conversation(self, script: str) -> Iterator[Callable[..., Any]]:
        """A function that sends the script one line of JSON, and returns its answer."""
        pipe, variables = subprocess.PIPE, os.environ | self.variables
        with subprocess.Popen(
            self.command(script), stdin=pipe, stdout=pipe, env=variables, text=True
        ) as peer:

            def ask(**job: object) -> Any:
                assert peer.stdin and peer.stdout
                print(json.dumps(job), file=peer.stdin, flush=True)
                if not (answer := peer.stdout.readline()):
                    raise ChildProcessError(f"The peers' {script} ended without an answer")
                return json.loads(answer)

            yield ask

    @cached_property
    def _python(self) -> Path:
        folder = self._folder or _created(SCRIPTS.parents[1] / ".venv-peers")
        if not (python := folder.absolute() / "bin" / "python").exists():
            raise InputError("is not a virtual environment", "Leave out --peers to have one made.", folder)
        return python


def _created(folder: Path) -> Path:
    """The copy of the requirements is written last, so that a broken or outdated install is done again."""
    installed = folder / REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
        print(f"Installing the peers in {folder}, once", file=sys.stderr)
        # uv, because pip would refuse semantic-router, which declares Python below 3.14 but runs on it.
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        install = [*uv, "pip", "install", "--compile-bytecode", "--python", str(folder)]
        # Our own build of PyTorch: the same on both sides, and no CUDA download where ours is for the CPU.
        torch = [*install, "--no-deps", f"torch=={version('torch')}"]
        if subprocess.run(torch, capture_output=True).returncode:
            subprocess.run([*torch, "--index-url", _CPU_BUILDS], check=True)
        subprocess.run([*install, "-r", REQUIREMENTS], check=True)
        shutil.copy(REQUIREMENTS, installed)
    return folder
