"""A converted model's tokenizer."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Tokenize = Callable[[str], list[int]]

TOKENIZER = "tokenizer.json"

# SentencePiece opens a large vocabulary in less time and memory than `tokenizers` does, and the part of it
# that English and Chinese need in a quarter of that. On such text, that part gives the same pieces as all.
ALL_PIECES, COMMON_PIECES = "pieces.model", "common-pieces.model"
COMMON = re.compile("[\t\n -~▁–—‘’“”、。《》「」【】\u4e00-\u9fff]*")


def load_tokenizer(folder: Path, recipe: dict[str, Any]) -> Tokenize:
    if not (folder / ALL_PIECES).exists():
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())
        tokenizer.no_padding()
        tokenizer.enable_truncation(recipe["length"])
        return lambda text: tokenizer.encode(text).ids

    common, whole = _pieces(folder / COMMON_PIECES), cache(lambda: _pieces(folder / ALL_PIECES))
    first, last = recipe["frame"]

    def tokenize(text: str) -> list[int]:
        ids = common(text) if COMMON.fullmatch(text) else whole()(text)
        return [first, *ids[: recipe["length"] - 2], last]

    return tokenize


def ids_file(pieces: Path) -> Path:
    """The model's id for each piece."""
    return pieces.with_suffix(".npy")


def _pieces(path: Path) -> Tokenize:
    from sentencepiece import SentencePieceProcessor

    pieces, ids = SentencePieceProcessor(model_proto=path.read_bytes()), np.load(ids_file(path))
    return lambda text: ids[pieces.encode(text)].tolist()
