"""Why a server did not do what was asked, as its caller is told."""

import logging
from typing import Literal

from skillsift.errors import InputError, SkillsiftError, UnknownSkillError

Kind = Literal[
    "invalid_request",
    "unauthorized",
    "forbidden",
    "not_found",
    "wrong_method",
    "too_slow",
    "too_large",
    "rate_limit",
    "unavailable",
]

STATUS: dict[Kind, int] = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "wrong_method": 405,
    "too_slow": 408,
    "too_large": 413,
    "invalid_request": 422,
    "rate_limit": 429,
    "unavailable": 503,
}

_log = logging.getLogger("skillsift")


class Refusal(SkillsiftError):
    def __init__(self, kind: Kind, cause: str, remedy: str = "", *, retry_after: int | None = None) -> None:
        super().__init__(cause, remedy)
        self.kind, self.retry_after = kind, retry_after

    @classmethod
    def of(cls, error: SkillsiftError) -> Refusal:
        """A fault of the server's own goes to its log: it may name a hidden skill, a path or an endpoint."""
        if isinstance(error, Refusal):
            return error
        if isinstance(error, InputError) and not error.problem.file:
            kind: Kind = "not_found" if isinstance(error, UnknownSkillError) else "invalid_request"
            return cls(kind, error.problem.cause, error.problem.remedy)
        _log.error("%s", error)
        return cls(
            "unavailable", "The server cannot use a model or a file that it needs", "Its log says why."
        )
