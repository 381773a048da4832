"""A Python function as a skill."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, overload

from pydantic import BaseModel, Field, PydanticUserError, ValidationError, create_model

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, describe

_Function = Callable[..., Any]


@overload
def skill(function: _Function, /, **fields: Any) -> Skill: ...
@overload
def skill(**fields: Any) -> Callable[[_Function], Skill]: ...
def skill(function: _Function | None = None, /, **fields: Any) -> Skill | Callable[[_Function], Skill]:
    """Make a Skill of a function: `@skill`, or `@skill(tags=[...])` with any of Skill's fields.

    The docstring's first paragraph is the description, the rest is the body, and the signature gives
    the schema. The function itself stays at hand as `.function`.
    """
    if function is None:
        return lambda function: skill(function, **fields)
    if not callable(function):
        raise InputError(f"@skill was given {function!r}, not a function", "Write @skill(name=...).")
    name = getattr(function, "__name__", type(function).__name__)
    summary, _, body = (inspect.getdoc(function) or "").partition("\n\n")
    values = {"name": name, "description": " ".join(summary.split()), "body": body.strip()} | fields
    if not values["description"]:
        raise InputError(f"{name} has no description", "Give it a docstring, or @skill(description=...).")
    if "input_schema" not in values:
        values["input_schema"] = _schema(function, name, body)
    try:
        return Skill(**values | {"function": function})
    except ValidationError as error:
        raise InputError(f"@skill on {name}: {describe(error)}", "See docs/skills.md.") from None


def _schema(function: _Function, name: str, body: str) -> dict[str, Any]:
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
        # Aliases, because a parameter may have a name that pydantic keeps for itself, such as `schema`.
        arguments: dict[str, Any] = {
            f"argument_{number}": _argument(parameter)
            for number, parameter in enumerate(parameters)
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }
        model: type[BaseModel] = create_model("Arguments", **arguments)
        schema = model.model_json_schema()
    except (NameError, PydanticUserError) as error:
        cause = f"the signature of {name} gives no schema ({str(error).splitlines()[0]})"
        raise InputError(cause, "Use JSON types, or pass input_schema=.") from None
    del schema["title"]
    for key, described in schema["properties"].items():
        described.pop("title", None)
        if documented := re.search(rf"^(?: +|:param ){key}(?: \(.*?\))?: +(.+)", body, re.MULTILINE):
            described.setdefault("description", documented[1])
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        schema["additionalProperties"] = True
    return schema


def _argument(parameter: inspect.Parameter) -> tuple[Any, Any]:
    if parameter.kind is parameter.POSITIONAL_ONLY:
        raise InputError(f"'{parameter.name}' cannot be passed by name", "Remove the '/' from the signature.")
    kind = Any if parameter.annotation is parameter.empty else parameter.annotation
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[kind, Field(alias=parameter.name)], default
