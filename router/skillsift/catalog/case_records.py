"""From a record as someone wrote it to a Case that means the same in any file."""

import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, get_args

from skillsift.catalog.case import Case, Kind
from skillsift.catalog.fields import NO, YES, as_text, snake_case
from skillsift.errors import InputError, did_you_mean
from skillsift.files import parse_json

# In order of preference, for a record that has several.
_SPELLINGS = {
    "request": "request query prompt question utterance input text 请求 问题",
    "kind": "kind type 类型",
    "expect": "expect expected expected_skill expected_skills skill skills 期望 期望技能",
    "reject": "reject rejected 排除",
    "history": "history 历史",
    "id": "id 编号",
    "should_trigger": "should_trigger",
    "skill_name": "skill_name",
}
_FIELDS = {word: field for field, words in _SPELLINGS.items() for word in words.split()}
_KINDS: dict[str, Kind] = {"正例": "positive", "负例": "negative", "反例": "negative", "边界": "boundary"}
_KINDS |= {kind: kind for kind in get_args(Kind)}
_NO_SKILL = ("", "-", "none", "null", "无")


def field_name(key: str) -> str | None:
    return _FIELDS.get(_word(key))


def request_in(record: object) -> str:
    """The request alone, of a record that need have no label."""
    return _request(_values(record))


def as_case(record: object, owner: str = "") -> Case:
    """`owner` is the skill in whose folder the record was found."""
    values = _values(record)
    for key in record if isinstance(record, dict) else ():
        if not field_name(key) and (meant := _misspelt(_word(key))) and meant not in values:
            raise InputError(f"has the unknown key '{key}'", f"Did you mean '{meant}'?")
    request = _request(values)
    owner = owner or as_text(values.get("skill_name"))
    expect, reject = _names(values.get("expect")), _names(values.get("reject"))
    if as_text(values.get("should_trigger")):
        owner, expect = (expect[0], ()) if len(expect) == 1 else (owner, expect)
        values["kind"] = _triggered_kind(values["should_trigger"], owner)
    kind = _kind(values, expect, reject, owner)
    if owner and kind == "positive" and not expect:
        expect = (owner,)
    if owner and kind == "negative" and not reject:
        kind, reject = "boundary" if expect else kind, (owner,)
    history, case_id = _history(values.get("history")), as_text(values.get("id"))
    return _checked(
        Case(request=request, kind=kind, expect=expect, reject=reject, history=history, id=case_id)
    )


def _word(text: str) -> str:
    """A key or a kind, which a Chinese keyboard may have typed in full-width letters."""
    return snake_case(unicodedata.normalize("NFKC", text).strip())


def _values(record: object) -> dict[str, Any]:
    if not isinstance(record, dict):
        record = {"request": record}
    written = {_word(key): value for key, value in record.items()}
    return {field: written[word] for word, field in reversed(_FIELDS.items()) if word in written}


def _request(values: dict[str, Any]) -> str:
    if values.get("request") is None or isinstance(values["request"], dict | list):
        raise InputError(
            "has no request", "Write 'request: ...', in quotes if it holds ': ' or starts with '['."
        )
    return as_text(values["request"])


@lru_cache(maxsize=256)
def _misspelt(key: str) -> str:
    """Keys such as `note` are the author's own affair, but a slip in one of ours would drop a label."""
    return "".join(get_close_matches(key[:40], ("request", "expect", "reject", "history", "kind"), 1, 0.8))


def _triggered_kind(value: object, owner: str) -> Kind:
    word = as_text(value).lower()
    if word not in YES + NO:
        raise InputError(f"has should_trigger {word!r}", "Write true or false.")
    if not owner:
        remedy = "Move the file into the skill's evals/ folder, or name the file after the skill."
        raise InputError("has should_trigger, but belongs to no skill", remedy)
    return "positive" if word in YES else "negative"


def _kind(values: dict[str, Any], expect: tuple[str, ...], reject: tuple[str, ...], owner: str) -> Kind:
    word = _word(as_text(values.get("kind")).lower())
    if word in _KINDS:
        return _KINDS[word]
    if word:
        remedy = did_you_mean(word, _KINDS) or "Use positive, negative or boundary."
        raise InputError(f"has the unknown kind {word!r}", remedy)
    if reject:
        return "boundary"
    if expect or (owner and "expect" not in values):
        return "positive"
    if "expect" in values:
        return "negative"
    raise InputError(
        "has no label", "Add 'expect: SKILL', or 'kind: negative' if no skill should be selected."
    )


def _checked(case: Case) -> Case:
    if case.kind == "positive" and not case.expect:
        raise InputError("is positive but expects no skill", "Add 'expect: SKILL'.")
    if case.kind == "negative" and case.expect:
        raise InputError("is negative but expects a skill", "Use 'reject' for a skill that must not come.")
    if both := [name for name in case.expect if name in case.reject]:
        raise InputError(f"both expects and rejects {both[0]!r}", "Keep one of the two.")
    if not case.request and (case.expect or case.reject):
        raise InputError("has an empty request", "Fill it in, or remove the case.")
    return case


def _items(value: object, separators: str) -> list[Any]:
    """A list, or a spreadsheet's cell that holds one."""
    if isinstance(value, list):
        return value
    text = as_text(value)
    if text.startswith('["'):
        return list(parse_json(text))
    return [value] if isinstance(value, dict) else re.split(separators, text)


def _names(value: object) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(dict.fromkeys(filter(None, map(as_text, value))))
    names = (as_text(item).strip("[]'\" ") for item in _items(value, r"[,;|，；、\n]"))
    return tuple(dict.fromkeys(name for name in names if name.lower() not in _NO_SKILL))


def _history(value: object) -> tuple[str, ...]:
    """The user's earlier turns, oldest first."""
    turns = []
    for turn in _items(value, r"\n"):
        if not isinstance(turn, dict) or "content" not in turn:
            turns.append(as_text(turn))
        elif turn.get("role", "user") == "user":
            turns.append(as_text(turn["content"]))
    return tuple(filter(None, turns))
