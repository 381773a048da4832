"""Who may call a server, and what each may do: the `serve` section of the operator's settings."""

import os
import re
from hashlib import sha256
from math import ceil
from time import monotonic
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from skillsift.errors import InputError, did_you_mean
from skillsift.routing.access import Access
from skillsift.serving.refusal import Refusal
from skillsift.settings import Settings, user_file

TOKEN_VARIABLE = "SKILLSIFT_TOKEN"
DEFAULT_ROLE = "default"

_TOKEN = re.compile(r"[!-~]{16,}")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Role(_Section):
    allow: tuple[str, ...] | None = None
    categories: tuple[str, ...] | None = None
    enable: tuple[str, ...] = ()
    beta: bool = False
    rate: int | None = Field(None, ge=1)  # requests a minute, for each token
    feedback: bool = False
    run: bool = False

    @field_validator("allow", "categories", "enable", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        if value is None:  # as from a list whose entries were all deleted, which must not allow everything
            return ()
        return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


class Token(_Section):
    role: str
    value: SecretStr | None = None
    env: str | None = None  # the variable that holds it

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.value is None) == (self.env is None):
            raise ValueError("give either 'value' or 'env'")
        return self


class Policy(_Section):
    """docs/serving.md describes each field."""

    roles: dict[str, Role] = {}
    tokens: dict[str, Token] = {}
    hosts: tuple[str, ...] = ()
    max_body: int = Field(1 << 20, ge=1)
    max_requests: int = Field(256, ge=1)
    max_runs: int = Field(8, ge=1)
    patience: float = Field(45, gt=0)

    @classmethod
    def of(
        cls, settings: Settings, role: str = DEFAULT_ROLE, *, feedback: bool = False, run: bool = False
    ) -> Self:
        """The operator's section, with `role` as the default one and these permissions added to it."""
        policy = settings.section("serve", cls)
        base = policy.role(role)
        default = base.model_copy(update={"feedback": base.feedback or feedback, "run": base.run or run})
        return policy.model_copy(update={"roles": policy.roles | {DEFAULT_ROLE: default}})

    def role(self, name: str = DEFAULT_ROLE) -> Role:
        roles = {DEFAULT_ROLE: Role()} | self.roles
        if name not in roles:
            remedy = did_you_mean(name, roles) or "Define it under serve.roles."
            raise InputError(f"there is no role {name!r}", remedy, user_file())
        return roles[name]


class Client:
    """One holder of a token, or whoever calls a server that has no tokens."""

    def __init__(self, name: str | None, role: Role) -> None:
        self.name, self.role = name, role
        self.access = Access(role.allow, role.enable, role.categories, role.beta)
        self._credit, self._counted = float(role.rate or 0), monotonic()

    def require(self, permission: Literal["feedback", "run"]) -> None:
        if not getattr(self.role, permission):
            remedy = f"The operator can set '{permission}: true' for it, or pass --allow-{permission}."
            raise Refusal("forbidden", f"Your role does not have the permission '{permission}'", remedy)

    def spend(self) -> None:
        """Count a request against the rate limit, or refuse it."""
        if (rate := self.role.rate) is None:
            return
        now = monotonic()
        self._credit, self._counted = min(self._credit + (now - self._counted) * rate / 60, rate), now
        if self._credit < 1:
            wait = ceil((1 - self._credit) * 60 / rate)
            cause = f"Your role may make {rate:,} requests a minute"
            raise Refusal("rate_limit", cause, f"Try again in {wait} s.", retry_after=wait)
        self.owe(1)

    def owe(self, requests: int) -> None:
        """Count requests that were let through as a batch. Later ones wait until these are paid off."""
        self._credit -= requests


class Clients:
    """Everyone who may call over HTTP. Once there is a token, nobody calls without one."""

    def __init__(self, policy: Policy) -> None:
        tokens = dict(policy.tokens)
        if TOKEN_VARIABLE in os.environ and all(token.env != TOKEN_VARIABLE for token in tokens.values()):
            tokens[TOKEN_VARIABLE] = Token(role=DEFAULT_ROLE, env=TOKEN_VARIABLE)
        self._holders: dict[bytes, Client] = {}
        for name, token in tokens.items():
            client = Client(name, policy.role(token.role))
            if (first := self._holders.setdefault(_digest(_secret(name, token)), client)) is not client:
                raise InputError(f"{first.name!r} and {name!r} have the same token", "Give each its own.")
        self.anonymous = None if tokens else Client(None, policy.role())

    def identify(self, authorization: str) -> Client:
        scheme, _, token = authorization.partition(" ")
        holder = self._holders.get(_digest(token.strip())) if scheme.lower() == "bearer" else None
        if client := self.anonymous or holder:
            return client
        raise Refusal(
            "unauthorized", "The token is missing or unknown", "Send 'Authorization: Bearer TOKEN'."
        )


def _secret(name: str, token: Token) -> str:
    secret = (token.value.get_secret_value() if token.value else os.environ.get(token.env or "", "")).strip()
    if not _TOKEN.fullmatch(secret):
        what = f"The variable {token.env}" if token.env else f"The token of {name!r}"
        cause = "is not 16 or more ASCII characters without spaces" if secret else "is empty"
        raise InputError(f"{what} {cause}", "Make a token with: openssl rand -hex 24")
    return secret


def _digest(token: str) -> bytes:
    """Tokens are looked up by digest, so that the time taken says nothing about them."""
    return sha256(token.encode()).digest()
