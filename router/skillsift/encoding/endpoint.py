"""An OpenAI-compatible embeddings endpoint."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from pydantic import SecretStr

from skillsift.encoding.encoder import Floats, Role
from skillsift.encoding.http import below, post_json
from skillsift.errors import ModelError

_BATCH = 64


class EndpointBackend:
    def __init__(self, url: str, model: str, api_key: SecretStr | None) -> None:
        self._url = below(url, "/embeddings")
        self._model = model
        self._api_key = api_key.get_secret_value() if api_key else None

    def __call__(self, texts: Sequence[str], role: Role) -> Floats:
        return np.concatenate([self._embed(batch) for batch in batched(texts, _BATCH, strict=False)])

    def _embed(self, texts: Sequence[str]) -> Floats:
        answer = post_json(self._url, {"model": self._model, "input": texts}, self._api_key)
        try:
            by_place = {item["index"]: item["embedding"] for item in answer["data"]}
            vectors = np.array([by_place[place] for place in range(len(texts))], dtype=np.float32)
            if vectors.ndim == 2 and np.isfinite(vectors).all():
                return vectors
        except KeyError, TypeError, ValueError:
            pass
        raise ModelError(
            "The embeddings endpoint did not answer with one vector for each text",
            "Check that `endpoint` is an OpenAI-compatible base URL and that `model` is an embedding model.",
        )
