"""Which model serves which text, and the cache of converted models."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64, xxh3_64_hexdigest

from skillsift.encoding.encoder import Backend, Encoder, Landmarks
from skillsift.encoding.pruning import prune
from skillsift.encoding.runtime import OnnxBackend
from skillsift.errors import InputError, StorageError
from skillsift.progress import working
from skillsift.settings import Settings

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual"

_CONVERSION = 3  # raise it when the converted files or the probes change
_MODELS_KEPT = 16
_MANIFEST, _SMALL_TALK = "manifest.json", "small_talk.npy"

_opened: dict[tuple[object, ...], Encoder] = {}
_opening: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


def model_for(settings: Settings, english: bool) -> str:
    """The model for a request and a library that are, or are not, both in English."""
    if settings.endpoint and not settings.model:
        raise InputError("An embeddings endpoint needs a model", "Set `model` to its name at that endpoint.")
    # Chinese is told from English by its script. Other languages may not be, so naming one settles it.
    others = {language[:2].lower() for language in settings.languages} - {"en", "zh"}
    return settings.model or (ENGLISH if english and not others else MULTILINGUAL)


def open_encoder(name: str, settings: Settings, progress: bool) -> Encoder:
    """The model, downloaded and converted first if this is its first use. Routers share it."""
    folder = settings.cache / "models" / _folder_name(name, settings.endpoint)
    identity = (folder, settings.threads, settings.device, settings.api_key)
    with _opening[folder]:
        if identity not in _opened:
            manifest = _manifest(folder) or _prepare(name, folder, settings, progress)
            queries = _backend(name, folder, manifest, settings)
            on_device = settings.device and not settings.endpoint
            documents = _reference(name, str(settings.device)) if on_device else queries
            landmarks = Landmarks(manifest["unrelated"], manifest["related"], np.load(folder / _SMALL_TALK))
            key = xxh3_64_hexdigest(f"{folder.name} {manifest['checksum']}".encode())
            _opened[identity] = Encoder(name, key, landmarks, queries, documents)
            with suppress(OSError):
                os.utime(folder)  # marks it as in use
        return _opened[identity]


def _backend(name: str, folder: Path, manifest: dict[str, Any], settings: Settings) -> Backend:
    if settings.endpoint:
        from skillsift.encoding.endpoint import EndpointBackend

        return EndpointBackend(settings.endpoint, name, settings.api_key)
    return OnnxBackend(folder, settings.threads) if "cosine" in manifest else _reference(name, "cpu")


@cache
def _reference(name: str, device: str) -> Backend:
    from skillsift.encoding.reference import ReferenceBackend

    return ReferenceBackend(name, device)


def _folder_name(name: str, endpoint: str | None) -> str:
    files = sorted(Path(name).rglob("*")) if Path(name).is_absolute() else []
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    digest = xxh3_64_hexdigest(json.dumps([_CONVERSION, name, endpoint, stamps]).encode())
    return f"model-{digest}"


def _checksum(folder: Path) -> str:
    total = xxh3_64()
    for file in sorted(folder.iterdir()):
        if file.name != _MANIFEST:
            with file.open("rb") as stream:
                hashlib.file_digest(stream, lambda: total)
    return total.hexdigest()


def _manifest(folder: Path) -> dict[str, Any] | None:
    """What is known of a prepared model, or None where it is missing or damaged."""
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_bytes())
        return manifest if manifest["checksum"] == _checksum(folder) else None
    except OSError, ValueError, KeyError:
        return None


def _prepare(name: str, folder: Path, settings: Settings, progress: bool) -> dict[str, Any]:
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with working(progress, f"Preparing {name}, once"), FileLock(folder.with_suffix(".lock")):
            if manifest := _manifest(folder):  # another process was first
                return manifest
            for leftover in folder.parent.glob(f"{folder.name}*/"):
                shutil.rmtree(leftover, ignore_errors=True)
            prune(folder.parent, "model-", _MODELS_KEPT)
            with tempfile.TemporaryDirectory(prefix=f"{folder.name}.", dir=folder.parent) as scratch:
                draft = Path(scratch, "draft")
                draft.mkdir()
                manifest = _convert(name, draft, settings)
                draft.rename(folder)
            return manifest
    except OSError as error:
        remedy = "Free some disk space, or point SKILLSIFT_CACHE at a folder that you can write."
        raise StorageError(f"the model cannot be stored ({error.strerror})", remedy, folder.parent) from error


def _convert(name: str, folder: Path, settings: Settings) -> dict[str, Any]:
    from skillsift.encoding.probes import survey
    from skillsift.encoding.reference import ReferenceBackend

    manifest: dict[str, Any] = {"model": name}
    if not settings.endpoint:
        manifest |= ReferenceBackend(name).convert(folder)
    if "unconverted" in manifest:
        shutil.rmtree(folder)
        folder.mkdir()
    landmarks = survey(_backend(name, folder, manifest, settings))
    np.save(folder / _SMALL_TALK, landmarks.small_talk)
    manifest |= {
        "unrelated": landmarks.unrelated,
        "related": landmarks.related,
        "checksum": _checksum(folder),
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1))
    return manifest
