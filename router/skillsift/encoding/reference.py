"""sentence-transformers itself, in a child process: to convert a model, or to run one as it is."""

import json
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from skillsift.encoding.encoder import Floats, Role
from skillsift.errors import ModelError


class ReferenceBackend:
    def __init__(self, model: str, device: str = "cpu") -> None:
        self._model, self._device = model, device
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def __call__(self, texts: Sequence[str], role: Role) -> Floats:
        answer = self._ask(texts=list(texts), role=role, device=self._device)
        return np.array(answer["vectors"], dtype=np.float32)

    def convert(self, folder: Path) -> dict[str, Any]:
        """Gives the "cosine" of the converted model to this one, or why it stays "unconverted"."""
        return self._ask(folder=str(folder))

    def _ask(self, **order: Any) -> dict[str, Any]:
        with self._turn:
            if (child := self._child) is None:
                child = self._child = _start()
                self._end = weakref.finalize(self, _end, child)
            assert child.stdin
            assert child.stdout
            line = b""
            try:
                with suppress(BrokenPipeError):
                    child.stdin.write(json.dumps({"model": self._model, **order}).encode() + b"\n")
                    child.stdin.flush()
                    line = child.stdout.readline()
            finally:
                if not line:  # after an interruption, a late answer must not reach the next order
                    self._child = None
                    self._end()
        answer: dict[str, Any] = json.loads(line) if line else {"error": "its process ended early"}
        if "errno" in answer:  # the disk is full
            raise OSError(answer["errno"], os.strerror(answer["errno"]))
        if "error" in answer:
            raise ModelError(
                f"The model '{self._model}' could not be loaded or run: {answer['error']}",
                "A model is downloaded once, so check its name and the network. Without a network, set "
                "`model` to a model's folder, or route by keywords alone with --keywords-only "
                "(keywords_only=True).",
            )
        return answer


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError):
        child.communicate()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "skillsift.encoding.worker"],  # -P: nothing from the working folder
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
    )
