"""Arguments checked against a skill's JSON Schema, and mended only where nothing is lost."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, reduce
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError
from jsonschema.exceptions import UnknownType, best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from skillsift.catalog.skill import Skill
from skillsift.errors import did_you_mean
from skillsift.execution.result import CallError, clip, to_json

MAX_BYTES = 10_000_000
MAX_DEPTH = 50

Schema = dict[str, Any]
_Where = tuple[str | int, ...]

_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])  # those that need no further package
# Met as they come: checking each schema first would refuse many whose flaws do no harm.
_SCHEMA_FAULTS = (Unresolvable, UnknownType, re.error, LookupError, TypeError, AttributeError, RecursionError)
_OPEN = ("additionalProperties", "patternProperties", "unevaluatedProperties")


def checked_arguments(
    skill: Skill, arguments: dict[str, Any], *, pending: frozenset[str] = frozenset()
) -> Any:
    """The arguments with defaults filled in. The values of those named in `pending` are not known yet."""
    checker = _checker(to_json(skill.input_schema or {"properties": {}}))
    unknown: list[str] = []
    try:
        mended = checker.mend(plain(arguments), checker.schema, (), unknown)
        errors = (error for error in checker.validator.iter_errors(mended) if not _awaits(error, pending))
        findings = unknown + [_finding(error) for error in islice(errors, 8)]
    except _SCHEMA_FAULTS as error:
        cause = f"the schema of {skill.name!r} is not valid ({clip(str(error), 200)})"
        raise CallError("not_runnable", cause, "Its author must correct it.") from None
    if findings:
        cause = "; ".join(list(dict.fromkeys(findings))[:8])
        raise CallError("invalid_arguments", cause, f"Call it again as {skill.name}({checker.signature()}).")
    return mended


class _Checker:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        kind = validator_for(schema, default=Draft202012Validator)
        # With an empty registry, a $ref to a URL is never fetched.
        self.validator = kind(schema, registry=Registry(), format_checker=_FORMATS)

    def mend(self, value: Any, schema: Any, where: _Where, unknown: list[str]) -> Any:
        """Convert, fill defaults, and note unknown fields, at every depth."""
        if not isinstance(schema, dict):
            return value
        schema = self._flat(schema)
        if (choices := schema.get("anyOf") or schema.get("oneOf")) and "properties" not in schema:
            return self._mend_choice(value, choices, where, unknown)
        value = self._converted(value, schema)
        if isinstance(value, list):
            first, items = schema.get("prefixItems", []), schema.get("items")
            return [
                self.mend(item, first[at] if at < len(first) else items, (*where, at), unknown)
                for at, item in enumerate(value)
            ]
        return self._mend_object(value, schema, where, unknown) if isinstance(value, dict) else value

    def signature(self) -> str:
        schema = self._flat(self.schema)
        return ", ".join(
            f"{name}{'' if name in schema['required'] else '?'}: {self._type_name(field)}"
            for name, field in schema.get("properties", {}).items()
        )

    def _mend_object(self, value: Schema, schema: Schema, where: _Where, unknown: list[str]) -> Schema:
        fields, mended = schema.get("properties", {}), {}
        known = set(self._names(schema))
        closed = (fields or (not where and "properties" in schema)) and not any(
            key in schema for key in _OPEN
        )
        for name, item in value.items():
            if closed and name not in known:
                hint = did_you_mean(name, known) if len(unknown) < 8 else ""
                unknown.append(
                    f"{clip(_path((*where, name)), 80)}: unknown field" + f" ({hint})" * bool(hint)
                )
            field = fields.get(name, schema.get("additionalProperties", True))
            if item is None and name in fields and not self._fits(None, field):
                continue  # models write null for a field that they mean to leave out
            mended[name] = self.mend(item, field, (*where, name), unknown)
        for name, field in fields.items():
            flat = self._flat(field) if name not in mended and isinstance(field, dict) else {}
            if "default" in flat and self._fits(
                default := self.mend(flat["default"], field, where, []), field
            ):
                mended[name] = plain(default)
        return mended

    def _mend_choice(self, value: Any, choices: list[Any], where: _Where, unknown: list[str]) -> Any:
        """Mend for the first alternative that fits, preferring those that need no conversion."""
        as_given = [choice for choice in choices if self._fits(value, choice)]
        misnamed: list[str] = []
        for choice in as_given or choices:
            found: list[str] = []
            mended = self.mend(value, choice, where, found)
            if not found and self._fits(mended, choice):
                return mended
            misnamed = misnamed or found
        unknown += misnamed
        return value

    def _converted(self, value: Any, schema: Schema) -> Any:
        kinds = schema.get("type", [])
        kinds = [kinds] if isinstance(kinds, str) else kinds
        if "integer" in kinds and "number" not in kinds and isinstance(value, float):
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        for reading in (value, *_readings(value)) if kinds else ():
            if any(self.validator.is_type(reading, kind) for kind in kinds):
                return reading if reading is value else self._converted(reading, schema)
        return value

    def _flat(self, schema: Schema) -> Schema:
        """The schema with its local $ref and its allOf folded in."""
        parts = [part for part in schema.get("allOf", []) if isinstance(part, dict)]
        if (pointer := schema.get("$ref", "")) == "#" or pointer.startswith("#/"):
            parts.append(reduce(lambda node, key: node[key], pointer.split("/")[1:], self.schema))
        flat: Schema = {"required": []}
        for part in (*map(self._flat, parts), schema):
            required = part["required"] if isinstance(part.get("required"), list) else []
            joined = {"required": flat["required"] + required}
            if "properties" in part:
                joined["properties"] = flat.get("properties", {}) | part["properties"]
            flat |= part | joined
        return flat

    def _names(self, schema: Schema) -> Iterator[str]:
        """Every field that the schema speaks of, in any of its branches."""
        yield from (*schema.get("properties", ()), *schema["required"])
        for branch in (
            *schema.get("anyOf", ()),
            *schema.get("oneOf", ()),
            schema.get("then"),
            schema.get("else"),
        ):
            if isinstance(branch, dict):
                yield from self._names(self._flat(branch))

    def _fits(self, value: Any, schema: Any) -> bool:
        return bool(self.validator.evolve(schema=schema).is_valid(value))

    def _type_name(self, field: Any) -> str:
        field = self._flat(field) if isinstance(field, dict) else {}
        if "enum" in field:
            return clip(" | ".join(map(to_json, field["enum"])), 120)
        kind = field.get("type") or [self._type_name(choice) for choice in field.get("anyOf", ())] or "any"
        return kind if isinstance(kind, str) else " | ".join(kind)


@lru_cache(maxsize=256)
def _checker(schema: str) -> _Checker:
    return _Checker(json.loads(schema))


def _readings(value: Any) -> Iterator[Any]:
    """What else a value says, exactly: "3" is 3 and 3 is "3", but "007" and "1e999" are only text."""
    if type(value) is int:
        yield str(value)
    elif isinstance(value, str):
        if value.lower() in ("true", "false"):
            yield value.lower() == "true"
        with suppress(ValueError, ArithmeticError, RecursionError, CallError):
            reading = plain(json.loads(value))
            if reading is not None and (
                type(reading) is not float or Decimal(repr(reading)) == Decimal(value)
            ):
                yield reading


def plain(value: Any) -> Any:
    """A copy, refused unless it is JSON within the limits."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise CallError(
            "invalid_arguments", f"the arguments are not JSON ({error})", "Correct them."
        ) from None
    level = [copy := json.loads(text)]
    for _ in range(MAX_DEPTH):
        holders = (
            item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)
        )
        if not (level := [item for holder in holders for item in holder]):
            break
    if level or len(text) > MAX_BYTES:
        cause = f"the arguments are over {MAX_BYTES:,} bytes or {MAX_DEPTH} levels"
        raise CallError("invalid_arguments", cause, "Pass large data in a file.")
    return copy


def _awaits(error: ValidationError, pending: frozenset[str]) -> bool:
    if error.absolute_path:
        return error.absolute_path[0] in pending
    return bool(pending) and error.validator not in ("required", "additionalProperties")


def _finding(error: ValidationError) -> str:
    error = best_match([error]) or error
    message = error.message.replace(repr(error.instance), clip(repr(error.instance), 80))
    return f"{_path(tuple(error.absolute_path))}: {clip(message, 300)}".removeprefix(": ")


def _path(where: _Where) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in where).removeprefix(".")
