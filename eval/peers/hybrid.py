"""semantic-router's hybrid router, and the encoders that it is given."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import BM25Encoder, DenseEncoder

Embed = Callable[[list[str]], Any]

ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
TOP = 5

_BATCH, _TOKENS = 32, 256  # as sentence-transformers has them for this model


class Encoder(DenseEncoder):
    name: str = "given"
    embed: Embed

    def __call__(self, docs: list[str]) -> list[list[float]]:
        return np.asarray(self.embed(docs)).tolist()

    async def acall(self, docs: list[str]) -> list[list[float]]:
        return self(docs)


def hybrid_router(texts: dict[str, str], embed: Embed) -> IndexedRouter:
    routes = [Route(name=name, utterances=[text]) for name, text in texts.items()]
    return IndexedRouter(Encoder(embed=embed), routes, sparse_encoder=BM25Encoder(), top_k=TOP)


def on_onnx(threads: int | None = None) -> Embed:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ONNX_MODEL, "tokenizer.json"))
    tokenizer.enable_padding()  # to the longest of a batch, in place of the file's fixed length
    tokenizer.enable_truncation(_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or os.cpu_count()
    session = onnxruntime.InferenceSession(hf_hub_download(ONNX_MODEL, "onnx/model.onnx"), options)

    def embed_batch(texts: list[str]) -> Any:
        encodings = tokenizer.encode_batch(texts)
        ids = np.array([encoding.ids for encoding in encodings])
        mask = np.array([encoding.attention_mask for encoding in encodings])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = (session.run(None, inputs)[0] * mask[..., None].astype(np.float32)).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def embed(texts: list[str]) -> Any:
        order = np.argsort([len(text) for text in texts])  # so that little of a batch is padding
        batches = [
            [texts[place] for place in order[start : start + _BATCH]]
            for start in range(0, len(texts), _BATCH)
        ]
        return np.concatenate([embed_batch(batch) for batch in batches])[order.argsort()]

    return embed
