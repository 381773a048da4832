"""The fast path: a converted model on ONNX Runtime, with no PyTorch."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from skillsift.encoding.encoder import Floats, Role
from skillsift.encoding.tokens import Tokenize, load_tokenizer

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when onnxruntime is imported

GRAPH, WEIGHTS, RECIPE = "model.onnx", "model.weights", "recipe.json"


class OnnxBackend:
    """Embeds each text alone: dynamic int8 would otherwise make a vector depend on its batch."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._folder = folder
        self._threads = threads or min(usable_cores(), 8)
        self._loading = threading.Lock()

    def __call__(self, texts: Sequence[str], role: Role) -> Floats:
        with self._loading:
            prompts, tokenize, session, pool = self._loaded
        vectors: list[Any] = [None] * len(texts)
        waiting = iter(sorted(range(len(texts)), key=lambda place: -len(texts[place])))

        def work() -> None:
            for place in waiting:
                ids = np.array([tokenize(prompts[role] + texts[place])], dtype=np.int64)
                vectors[place] = session.run(None, {"ids": ids})[0][0]

        others = [pool.submit(work) for _ in range(min(self._threads, len(texts)) - 1)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
        return np.array(vectors)

    @cached_property
    def _loaded(self) -> tuple[dict[str, str], Tokenize, Any, ThreadPoolExecutor]:
        recipe = json.loads((self._folder / RECIPE).read_bytes())
        pool = ThreadPoolExecutor(self._threads, "skillsift-encoder")
        tokenize = pool.submit(load_tokenizer, self._folder, recipe)
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread for each text beats a pool for each operator
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(
            self._folder / GRAPH,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is slower than its parts
        )
        return recipe["prompts"], tokenize.result(), session, pool


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
