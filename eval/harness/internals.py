"""All that the benchmarks take from behind skillsift's public face."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from skillsift import Router
from skillsift.encoding.runtime import OnnxBackend
from skillsift.index import vectors


def model(router: Router, *, english: bool) -> str:
    return str(router._selector.snapshot.model(english=english))


def backend(router: Router, *, english: bool) -> OnnxBackend:
    """What embeds this router's requests, without the encoder's memory."""
    encoder, _ = router._selector.snapshot.vectors(english=english)
    return encoder._queries


def model_folder(router: Router, *, english: bool) -> Path:
    return backend(router, english=english)._folder


@contextmanager
def exact_search() -> Iterator[None]:
    """For routers that are loaded and asked within it."""
    with patch.object(vectors, "EXACT_UP_TO", sys.maxsize):
        yield
