"""Secrets kept out of results and logs."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from skillsift.catalog.skill import Skill

MASK = "***"

_SECRET_NAME = re.compile(
    r"passw(or)?d|passphrase|secret|credential|authorization|cookie|token(?!s|i[sz])|(^|_)(pass|pwd|pin)$"
    r"|(api|access|private)[-_]?key|密码|密钥|口令",
    re.IGNORECASE,
)
_PUBLIC_VARIABLE = re.compile(
    r"(^|_)(HOST|PORT|USER|USERNAME|FROM|SENDER|DIR|FOLDER|HOME|PATH|FILE|REGION|MODEL|MODE|SECURITY|LANG)$"
)
_SECRET_TEXT = re.compile(
    r"(?<=Bearer )[\w.~+/=-]{8,}|\b(sk-|gh[pousr]_|xox[abp]-|AKIA)[\w-]{16,}|(?<=://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)"
)


def variable_secrets(skill: Skill) -> list[str]:
    """The values of the skill's variables, but for those that are plainly no secret."""
    secrets = []
    for name in skill.env:
        value = os.environ.get(name, "")
        if not _PUBLIC_VARIABLE.search(name) and len(value) >= (4 if _SECRET_NAME.search(name) else 8):
            secrets.append(value)
        if password := re.search(r"://[^/:@]*:([^/]{4,})@", value):
            secrets += [password[1], unquote(password[1])]
    return secrets


def masked(value: Any, secrets: Iterable[str]) -> Any:
    """A JSON value without these secrets, as written or as JSON or a URL would quote them."""
    forms = {
        form for text in secrets for form in (text, json.dumps(text)[1:-1], quote(text, "", errors="ignore"))
    }
    if not forms:
        return value
    return _replaced(value, re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True)))))


def masked_for_log(record: dict[str, Any], schema: dict[str, Any] | None) -> Any:
    """Also without fields that are named or declared as secrets, their echoes, and text shaped like a key."""
    found: list[str] = []
    hidden = _hidden(record, set(_declared(schema)), found)
    return _replaced(masked(hidden, found), _SECRET_TEXT)


def _hidden(value: Any, declared: set[str], found: list[str], secret: bool = False) -> Any:
    if isinstance(value, list):
        return [_hidden(item, declared, found, secret) for item in value]
    if isinstance(value, dict):
        return {
            key: _hidden(
                item, declared, found, secret or key in declared or bool(_SECRET_NAME.search(str(key)))
            )
            for key, item in value.items()
        }
    if secret and len(str(value)) >= 4 and not isinstance(value, bool | None):
        found.append(str(value))
    return MASK if secret else value


def _declared(schema: Any) -> Iterator[str]:
    inner = (
        schema.items() if isinstance(schema, dict) else enumerate(schema if isinstance(schema, list) else ())
    )
    for name, field in inner:
        if isinstance(field, dict) and (field.get("writeOnly") is True or field.get("format") == "password"):
            yield str(name)
        yield from _declared(field)


def _replaced(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, list):
        return [_replaced(item, pattern) for item in value]
    if isinstance(value, dict):
        return {_replaced(key, pattern): _replaced(item, pattern) for key, item in value.items()}
    if type(value) is int and pattern.fullmatch(str(value)):
        return MASK
    return pattern.sub(MASK, value) if isinstance(value, str) else value
