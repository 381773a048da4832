"""A skill's declared fields, in every place and shape that authors write them.

Other tools give some of these keys other meanings, so a value that makes no sense is passed over.
"""

import math
import re
from typing import Any, get_args

from skillsift.catalog.schemas import SCHEMA_KEYS, as_schema
from skillsift.catalog.skill import Status, Tier

YES, NO = ("true", "yes", "on", "1", "是"), ("false", "no", "off", "0", "none", "否")
_SEPARATORS = re.compile(r"[,;，；、\n]")
_DURATION = re.compile(r"([0-9]*\.?[0-9]+) ?(ms|s|sec|seconds?|秒|m|min|minutes?|分钟|h|hours?|)")
_SECONDS = {"ms": 0.001, "m": 60, "分": 60, "h": 3600}
_STATUS_WORDS = {"active": "stable", "experimental": "beta"}
_REQUEST_KEYS = ("request", "query", "prompt", "input", "user", "arguments", "params")


class Fields:
    """Looks a key up at the top level, then under `metadata`, however it is capitalised or hyphenated."""

    def __init__(self, values: dict[str, Any]) -> None:
        top = normal_keys(values)
        metadata = normal_keys(top.get("metadata"))
        hermes = normal_keys(metadata.get("hermes"))
        self.places = [top, metadata, {key: hermes.get(key) for key in ("tags", "category")}]
        self.repairs: list[str] = []

    def all(self, *keys: str) -> list[Any]:
        return [place[key] for place in self.places for key in keys if place.get(key) not in (None, "")]

    def first(self, *keys: str) -> Any:
        return next(iter(self.all(*keys)), None)

    def text(self, *keys: str) -> str:
        return as_text(self.first(*keys))

    def names(self, *keys: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for value in self.all(*keys) for name in _names(value)))

    def is_true(self, key: str) -> bool:
        return self.text(key).lower() in YES

    def is_false(self, key: str) -> bool:
        return self.text(key).lower() in NO

    def is_not_false(self, key: str) -> bool:
        """For a safeguard, which stays on when its value is not understood."""
        return bool(self.text(key)) and not self.is_false(key)

    def choice(self, key: str, allowed: tuple[str, ...], default: str) -> str:
        word = re.sub(r"[ -]", "_", self.text(key).lower()) or default
        word = _STATUS_WORDS.get(word, word)
        if word in allowed:
            return word
        self.repairs.append(f"{key} {self.text(key)!r} is none of {', '.join(allowed)}, so it is {default}")
        return default

    def declared(self) -> dict[str, Any]:
        """The fields of Skill that every layout declares alike."""
        manual = self.is_true("disable_model_invocation") or self.is_false("allow_implicit_invocation")
        examples, sample_calls = split_examples(self.all("examples"))
        schemas = (as_schema(value) for key in SCHEMA_KEYS if (value := self.places[0].get(key)))
        return {
            "name": " ".join(as_text(self.places[0].get("name")).split()),
            "description": self.text("description"),
            "tags": self.names("tags", "keywords", "triggers"),
            "when_to_use": self.text("when_to_use"),
            "not_for": tuple(line for value in self.all("not_for") for line in _lines(value)),
            "examples": examples,
            "category": self.text("category").partition("\n")[0],
            "version": self.text("version"),
            "status": self.choice("status", get_args(Status), "stable"),
            "tier": "manual" if manual else self.choice("tier", get_args(Tier), "on_demand"),
            "input_schema": next(filter(None, schemas), None),
            "timeout": _seconds(self.text("timeout")),
            "permissions": self.names("permissions"),
            "env": tuple(name for name in self.names("env") if name.isidentifier()),
            "requires_auth": self.is_not_false("requires_auth"),
            "confirm": self.is_not_false("confirm"),
            "pure": self.is_true("pure"),
            "idempotent": self.is_true("idempotent"),
            "output_format": self.first("output_format", "output_schema"),
            "error_codes": _error_codes(self.first("error_codes")),
            "sample_calls": sample_calls,
            "repairs": tuple(self.repairs),
        }


def normal_keys(values: object) -> dict[str, Any]:
    """A mapping with its keys in snake case; an empty one for anything else."""
    if not isinstance(values, dict):
        return {}
    return {snake_case(str(key)): value for key, value in values.items()}


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "\n".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):  # what YAML makes of "- Not for: scans"
        return "\n".join(f"{key}: {as_text(item)}" for key, item in value.items())
    return "" if value is None else str(value).strip()


def split_examples(values: list[Any]) -> tuple[tuple[str, ...], tuple[dict[str, Any], ...]]:
    """Examples as requests in a user's words, and as calls with their arguments and results."""
    requests: list[str] = []
    calls: list[dict[str, Any]] = []
    for value in values:
        for example in value if isinstance(value, list) else [value]:
            keys = normal_keys(example)
            request = next((keys[key] for key in _REQUEST_KEYS if key in keys), example)
            if request is example:
                requests += _lines(example) if len(keys) <= 1 else []
            elif isinstance(request, dict):
                calls.append({"request": request, "response": keys.get("response", keys.get("output"))})
            elif text := as_text(request):
                requests.append(text)
    return tuple(dict.fromkeys(requests)), tuple(calls)


def snake_case(key: str) -> str:
    if not key.islower():
        key = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()
    return key.strip().replace("-", "_").replace(" ", "_")


def _lines(value: object) -> list[str]:
    return [line for written in as_text(value).split("\n") if (line := written.strip().removeprefix("- "))]


def _names(value: object) -> list[str]:
    if isinstance(value, dict):
        return [key for key, item in value.items() if item is not False]
    if isinstance(value, list):
        items = (item.get("name", item) if isinstance(item, dict) else item for item in value)
        return [line for item in items for line in _lines(item)]
    if isinstance(value, bool):
        return []
    parts = _SEPARATORS.split(as_text(value).strip("[]"))
    return [name for part in parts if (name := part.strip(" \t\"'").removeprefix("- "))]


def _seconds(text: str) -> float | None:
    found = _DURATION.fullmatch(text[:40].lower())
    if not found:
        return None
    seconds = float(found[1]) * _SECONDS.get(found[2], _SECONDS.get(found[2][:1], 1))
    return seconds if 0 < seconds < math.inf else None


def _error_codes(value: object) -> dict[str, str]:
    if isinstance(value, dict):
        return {code: as_text(meaning) for code, meaning in value.items()}
    codes = {}
    for item in value if isinstance(value, list) else []:
        keys = normal_keys(item) or {"code": item}
        codes[as_text(keys.get("code"))] = as_text(keys.get("message") or keys.get("description"))
    return {code: meaning for code, meaning in codes.items() if code}
