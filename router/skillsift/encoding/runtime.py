"""The fast path: a converted model on ONNX Runtime, with no PyTorch."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from skillsift.encoding.encoder import Floats, Role
from skillsift.encoding.tokens import Tokenize, load_tokenizer

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when onnxruntime is imported

GRAPH, WEIGHTS, RECIPE = "model.onnx", "model.weights", "recipe.json"


class OnnxBackend:
    """Embeds each text alone: dynamic int8 would otherwise make a vector depend on its batch.

    Several texts get a thread each. A lone one is shared between two, which gives the same vector sooner.
    """

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._folder = folder
        self._threads = threads or min(os.process_cpu_count() or 1, 8)
        self._pool = ThreadPoolExecutor(self._threads, "skillsift-encoder")
        self._session = cache(partial(_open_session, folder))
        self._loading = threading.Lock()

    def __call__(self, texts: Sequence[str], role: Role) -> Floats:
        with self._loading:
            prompts, tokenizer = self._reading  # it loads while the session does
            session = self._session(min(self._threads, 2) if len(texts) == 1 else 1)
            tokenize = tokenizer.result()
        vectors: list[Any] = [None] * len(texts)
        waiting = iter(sorted(range(len(texts)), key=lambda place: -len(texts[place])))

        def work() -> None:
            for place in waiting:
                ids = np.array([tokenize(prompts[role] + texts[place])], dtype=np.int64)
                vectors[place] = session.run(None, {"ids": ids})[0][0]

        others = [self._pool.submit(work) for _ in range(min(self._threads, len(texts)) - 1)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
        return np.array(vectors)

    @cached_property
    def _reading(self) -> tuple[dict[str, str], Future[Tokenize]]:
        recipe = json.loads((self._folder / RECIPE).read_bytes())
        return recipe["prompts"], self._pool.submit(load_tokenizer, self._folder, recipe)


def _open_session(folder: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it hurts on a busy machine
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        folder / GRAPH,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is slower than its parts
    )
