"""A workflow as its author writes it, in YAML or in Python."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    JsonValue,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from skillsift.errors import InputError, describe, did_you_mean
from skillsift.execution.references import NAME, Reference, condition, references
from skillsift.files import read_data

MAX_STEPS = 200
MAX_FILE_BYTES = 1 << 20


def _step_name(name: str) -> str:
    if name in ("inputs", "previous") or not re.fullmatch(NAME, name):
        raise ValueError(
            "a step's name is one word that starts with a letter, and not 'inputs' or 'previous'"
        )
    return name


_Condition = Annotated[
    str,
    Field(max_length=1000),
    BeforeValidator(lambda text: str(text).lower() if isinstance(text, bool) else text),
    AfterValidator(lambda text: condition(text).text),
]
_Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """Keys in any letter case and with hyphens; one with nothing after it is left out."""
        if not isinstance(given, dict):
            return given
        tidy = {str(key).lower().replace("-", "_"): value for key, value in given.items()}
        if len(tidy) < len(given):
            raise ValueError("a field is written twice")
        for key in tidy.keys() - cls.model_fields.keys():
            hint = did_you_mean(key, cls.model_fields) or f"The fields are {', '.join(cls.model_fields)}."
            raise ValueError(f"{key!r} is not a field. {hint}")
        return {key: value for key, value in tidy.items() if value is not None}


class Fallback(_Part):
    skill: str
    args: dict[str, JsonValue] | None = None  # by default the step's own


class Loop(_Part):
    """After the step, go back to the step `to` while `when` holds."""

    to: str
    when: _Condition
    at_most: int = Field(ge=1, le=1000)


class Step(_Part):
    skill: str
    args: dict[str, JsonValue] = {}
    when: _Condition | None = None
    requires: _Names = ()  # steps that must have succeeded
    after: _Names = ()  # steps that must have ended
    retries: int = Field(0, ge=0, le=10)
    fallback: Annotated[
        Fallback | None, BeforeValidator(lambda given: {"skill": given} if isinstance(given, str) else given)
    ] = None
    optional: bool = False
    loops: Annotated[
        tuple[Loop, ...], BeforeValidator(lambda given: [given] if isinstance(given, dict | Loop) else given)
    ] = ()

    def calls(self) -> list[tuple[str, dict[str, Any]]]:
        """The step's skill and arguments, then its fallback's."""
        if not (fallback := self.fallback):
            return [(self.skill, self.args)]
        return [
            (self.skill, self.args),
            (fallback.skill, self.args if fallback.args is None else fallback.args),
        ]

    def references(self) -> Iterator[Reference]:
        """Those that are read before the step runs."""
        yield from references([args for _, args in self.calls()])
        yield from condition(self.when).references if self.when else ()


class Flow(_Part):
    """Steps run as soon as those that they refer to have ended. docs/workflows.md describes each field."""

    name: str = "flow"
    description: str = ""
    inputs: Annotated[  # name to default; null means required
        dict[str, JsonValue],
        BeforeValidator(
            lambda given: {str(name): None for name in given} if isinstance(given, list) else given
        ),
    ] = {}
    steps: dict[Annotated[str, AfterValidator(_step_name)], Step] = Field(min_length=1, max_length=MAX_STEPS)
    output: JsonValue = None  # by default every step's result

    @field_validator("steps", mode="before")
    @classmethod
    def _named(cls, steps: object) -> object:
        if isinstance(steps, list):
            raise ValueError("write each step under its name, as in 'report: {skill: ...}', not in a list")
        return steps

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path)
        data = read_data(path, MAX_FILE_BYTES)
        if not isinstance(data, dict):
            raise InputError("is not a workflow", "It needs a 'steps' mapping; see docs/workflows.md.", path)
        named = any(str(key).lower() == "name" for key in data)
        try:
            return cls.model_validate(data if named else data | {"name": path.name.partition(".")[0]})
        except ValidationError as error:
            raise InputError(describe(error), "See docs/workflows.md.", path) from None

    def filled(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """The given inputs over the defaults. Text becomes a number or a boolean where the default is one."""
        for name in inputs.keys() - self.inputs.keys():
            remedy = did_you_mean(name, self.inputs) or "Leave it out."
            raise InputError(f"{name!r} is not an input of {self.name!r}", remedy)
        values = self.inputs | {name: _like(self.inputs[name], name, given) for name, given in inputs.items()}
        if missing := [name for name, value in values.items() if value is None]:
            raise InputError(
                f"{self.name!r} needs the input {', '.join(missing)}", "Pass it, as in --input NAME=VALUE."
            )
        return values


def _like(default: JsonValue, name: str, given: Any) -> Any:
    if not (isinstance(given, str) and isinstance(default, int | float)):
        return given
    is_flag = isinstance(default, bool)
    try:
        return (TypeAdapter(bool) if is_flag else TypeAdapter(int | FiniteFloat)).validate_python(given)
    except ValidationError:
        wanted = "true or false" if is_flag else "a number"
        raise InputError(f"the input {name!r} is {given!r}", f"Give {wanted}, like its default.") from None
