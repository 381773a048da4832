"""The one shape that every layout is read into."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Tier = Literal["always", "on_demand", "manual"]
Status = Literal["stable", "beta", "deprecated"]

# Repairs that a half-written file needs too.
NO_FRONT_MATTER = "it has no front matter"
UNCLOSED = "its front matter has no closing '---'"
UNFINISHED = (NO_FRONT_MATTER, UNCLOSED)


class Skill(BaseModel):
    """Something that an agent can do. Only `name` and `description` are required."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    name: str = Field(min_length=1)
    description: str
    body: str = Field("", repr=False)
    tags: tuple[str, ...] = ()
    when_to_use: str = ""
    not_for: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()  # requests, as a user would word them
    category: str = ""
    version: str = ""
    status: Status = "stable"
    tier: Tier = "on_demand"
    input_schema: dict[str, Any] | None = None

    # Where it came from
    id: str = ""  # "source:path within it", given when the skill joins a library
    path: Path | None = None  # its SKILL.md, skill.yaml or catalogue file
    folder: Path | None = None  # the folder that is its own; None for a catalogue record
    front_matter: dict[str, Any] = Field({}, repr=False)  # every key as written, as JSON values
    repairs: tuple[str, ...] = ()  # what the reader had to make good, for lint to mention

    # How it runs
    entry: str | None = None  # within `folder`: "run.py", "run.js", "main.py:execute" or a declared script
    fault: str = ""  # why its code must not run: an unread file may hold the schema or a safeguard
    function: Callable[..., Any] | None = Field(None, exclude=True, repr=False)
    timeout: float | None = Field(None, gt=0)
    permissions: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # names of the environment variables that it needs
    requires_auth: bool = False
    confirm: bool = False  # the user approves each call
    pure: bool = False  # same arguments, same result, no side effect
    idempotent: bool = False  # safe to repeat
    requires: tuple[str, ...] = ()  # skills that run before it in a workflow
    dependencies: tuple[str, ...] = ()  # skills that must be in the library
    output_format: Any = None
    error_codes: dict[str, str] = {}
    sample_calls: tuple[dict[str, Any], ...] = ()  # {"request": arguments, "response": result}

    def __repr__(self) -> str:
        return f"Skill({self.name!r}, id={self.id!r})"
