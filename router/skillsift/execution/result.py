"""The one envelope in which every call comes back."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from skillsift.errors import SkillsiftError
from skillsift.execution.masking import masked

ErrorType = Literal[
    # Refused: nothing ran
    "malformed_call",
    "unknown_skill",
    "invalid_arguments",
    "auth_required",
    "permission_denied",
    "confirmation_required",
    "declined",
    "call_limit",
    "storage_error",
    # Tried, and failed
    "not_runnable",
    "install_failed",
    "skill_error",
    "invalid_output",
    "output_limit",
    "timeout",
    "cancelled",
    # In workflows only
    "bad_reference",
    "loop_limit",
    "outcome_unknown",
]

UNSETTLED: tuple[ErrorType, ...] = ("timeout", "output_limit", "invalid_output")  # it never said how it went
MAY_PASS: tuple[ErrorType, ...] = ("install_failed", "skill_error", "invalid_output", "timeout")


@dataclass(frozen=True)
class Result:
    """`result` is always the whole; `as_dict()` is what a model should see."""

    status: Literal["ok", "error"]
    skill: str = ""
    version: str = ""
    result: Any = None
    error_type: ErrorType | None = None
    error_code: str = ""  # the skill's own
    message: str = ""
    output: str = ""  # the end of what a failed skill printed
    approval_id: str = ""
    result_id: str = ""  # set where the result is large, and kept for `Runner.read`
    cached: bool = False
    retries: int = 0
    elapsed_ms: float = 0.0

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def as_dict(self, *, whole: bool = False) -> dict[str, Any]:
        """The envelope without its empty fields, and with a summary in place of a large result."""
        always = ("skill", "version", "elapsed_ms", "result" if self.ok else "message")
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        envelope = {name: value for name, value in values if value or name in always}
        if self.result_id and not whole:
            envelope |= {"result": summarise(self.result), "summarised": True}
        return envelope


class CallError(SkillsiftError):
    """Why a call was refused or failed. `Runner.run` returns it as a Result and never raises it."""

    def __init__(self, error_type: ErrorType, cause: str, remedy: str = "", **details: Any) -> None:
        super().__init__(cause, remedy)
        self.error_type, self.details = error_type, details

    def as_result(self, skill: str = "", secrets: Sequence[str] = ()) -> Result:
        """Masked before it is clipped, since half a secret could not be recognised."""
        message = str(self) if self.problem.remedy else self.problem.cause
        message, *details = masked([message, *self.details.values()], secrets)
        named = dict(zip(self.details, details, strict=True))
        return Result("error", skill[:200], error_type=self.error_type, message=clip(message, 2000), **named)


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def texts_in(value: Any) -> Iterator[str]:
    """The strings among a JSON value's values, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def clip(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[:size]}… ({len(text) - size:,} more characters)"


def summarise(value: Any, size: int = 2000) -> Any:
    """The same shape in about `size` characters: the start of each text, list and object."""
    if isinstance(value, str):
        return clip(value, size)
    if not isinstance(value, list | dict) or len(text := to_json(value)) <= size:
        return value
    if size < 100:
        return clip(text, size)
    shown = min(len(value), 3 if isinstance(value, list) else size // 100)
    share, rest = (size - 30) // shown, f"{len(value) - shown:,} more"
    if isinstance(value, list):
        return [summarise(item, share) for item in value[:shown]] + [f"… ({rest} items)"] * (
            shown < len(value)
        )
    start = {clip(key, 60): summarise(value[key], share) for key in list(value)[:shown]}
    return start | ({"…": f"{rest} fields"} if shown < len(value) else {})
