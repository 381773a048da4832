"""The fast path: a converted model on ONNX Runtime, with no PyTorch."""

import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from skillsift.encoding.encoder import Floats, Role

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when onnxruntime is imported

GRAPH, WEIGHTS, RECIPE = "model.onnx", "model.weights", "recipe.json"
TOKENIZER, PIECES, PIECE_IDS = "tokenizer.json", "pieces.model", "pieces.npy"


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
    def _loaded(self) -> tuple[dict[str, str], Callable[[str], list[int]], Any, ThreadPoolExecutor]:
        import onnxruntime

        recipe = json.loads((self._folder / RECIPE).read_bytes())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread for each text beats a pool for each operator
        options.log_severity_level = 3
        pool = ThreadPoolExecutor(self._threads, "skillsift-encoder")
        tokenize = pool.submit(load_tokenizer, self._folder, recipe)
        session = onnxruntime.InferenceSession(self._folder / GRAPH, options, ["CPUExecutionProvider"])
        return recipe["prompts"], tokenize.result(), session, pool


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def load_tokenizer(folder: Path, recipe: dict[str, Any]) -> Callable[[str], list[int]]:
    if (
        folder / PIECES
    ).exists():  # SentencePiece opens a large vocabulary in a fraction of the time and memory
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_proto=(folder / PIECES).read_bytes())
        ids = np.load(folder / PIECE_IDS)
        first, last = recipe["frame"]
        return lambda text: [first, *ids[pieces.encode(text)[: recipe["length"] - 2]].tolist(), last]

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())
    tokenizer.no_padding()
    tokenizer.enable_truncation(recipe["length"])
    return lambda text: tokenizer.encode(text).ids
