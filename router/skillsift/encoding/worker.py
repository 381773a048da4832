"""The only process that imports PyTorch, which is slow to load and clashes with FAISS on macOS.

It reads one JSON order a line and answers each with one line.
"""

import errno
import json
import os
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from skillsift.encoding.encoder import Floats, Role
from skillsift.encoding.export import export


@cache
def _load(name: str, device: str, **loading: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(
        name, device=device, trust_remote_code=False, model_kwargs={"dtype": "float32", **loading}
    ).eval()


def _embed(model: Any, texts: Sequence[str], role: Role) -> Floats:
    encode = model.encode_query if role == "query" else model.encode_document
    return np.asarray(encode(list(texts), show_progress_bar=False), dtype=np.float32)


def _convert(name: str, folder: Path) -> dict[str, Any]:
    model = _load(name, "cpu", attn_implementation="eager")
    try:
        return {"cosine": export(model, partial(_embed, model), folder)}
    except OSError:
        raise
    except Exception as error:  # exporters fail in many ways, and the reference still works
        return {"unconverted": str(error)}


def _answer(order: dict[str, Any]) -> dict[str, Any]:
    try:
        if "folder" in order:
            return _convert(order["model"], Path(order["folder"]))
        vectors = _embed(_load(order["model"], order["device"]), order["texts"], order["role"])
        return {"vectors": vectors.tolist()}
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return {"errno": error.errno}
        return {"error": str(error).strip().partition("\n")[0] or type(error).__name__}


if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # libraries print
    for line in sys.stdin:
        print(json.dumps(_answer(json.loads(line))), file=answers, flush=True)
    os._exit(0)  # PyTorch takes a second to shut down
