"""semantic-router, kept warm and timed in its own process. Each line in and out is JSON.

The first line is {"model", "texts", "trial": [request]}; the answer names each backend's fastest set-up on
those requests. Each later line is {"backend", "requests"}; the answer is the seconds that each request took.
"""

import asyncio
import json
import sys
from itertools import product
from statistics import median
from time import perf_counter
from typing import NamedTuple

import torch
from hybrid import TOP, Embed, Encoder, hybrid_router, on_onnx
from semantic_router import IndexedRouter
from sentence_transformers import SentenceTransformer


class Setup(NamedTuple):
    embed: Embed
    threads: int
    awaited: bool  # its plain call hands each step to another thread

    def __str__(self) -> str:
        return f"{self.threads} thread{'s' * (self.threads > 1)}, {'async' if self.awaited else 'sync'}"

    async def times(self, router: IndexedRouter, requests: list[str]) -> list[float]:
        torch.set_num_threads(self.threads)
        router.encoder = Encoder(embed=self.embed)
        taken = []
        for request in requests:
            began = perf_counter()
            _ = await router.acall(request, TOP) if self.awaited else router(request, TOP)
            taken.append(perf_counter() - began)
        return taken


async def serve(model: str, texts: dict[str, str], trial: list[str]) -> None:
    reference = SentenceTransformer(model, device="cpu")
    router = hybrid_router(texts, on_onnx())
    backends = {
        "fp32 ONNX": on_onnx,
        "PyTorch": lambda threads: lambda batch: reference.encode(batch, normalize_embeddings=True),
    }
    best, cores = {}, torch.get_num_threads()
    for backend, make in backends.items():
        choices = product({1, min(cores, 4), cores}, (True, False))
        setups = [Setup(make(threads), threads, awaited) for threads, awaited in choices]
        medians = {setup: median(await setup.times(router, trial)) for setup in setups}
        best[backend] = min(medians, key=medians.__getitem__)
    print(json.dumps({backend: str(setup) for backend, setup in best.items()}), flush=True)
    for job in map(json.loads, sys.stdin):
        print(json.dumps(await best[job["backend"]].times(router, job["requests"])), flush=True)


if __name__ == "__main__":
    asyncio.run(serve(**json.loads(input())))
