"""Each way in which a skill runs: a script, a function in a child, a function here, or not at all."""

import inspect
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from skillsift.catalog.skill import Skill
from skillsift.errors import describe
from skillsift.execution import _call_function
from skillsift.execution.environments import python_for
from skillsift.execution.process import Exit, run_process
from skillsift.execution.result import CallError, to_json
from skillsift.execution.waiting import Limits, in_thread

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_PROGRAMS = {".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "bash"}
_MEND = "Its author must correct it."


@dataclass(frozen=True)
class Site:
    """Where a call runs."""

    folder: Path
    cache: Path
    loop: AbstractEventLoop | None  # the caller's, on which an async function belongs


def invoke(skill: Skill, arguments: dict[str, Any], site: Site, limits: Limits) -> Any:
    """The skill's result as a JSON value. Raises CallError."""
    limits.check_cancelled()
    if skill.function:
        return _call_here(skill, skill.function, arguments, site, limits)
    if skill.entry and skill.folder:
        command = _command(skill, skill.folder / skill.entry, site, limits)
        ended = run_process(
            command, limits, variables=skill.env, folder=site.folder, stdin=to_json(arguments)
        )
        return _outcome(skill, ended)
    if skill.body.strip() or skill.folder:
        folder = {"folder": str(skill.folder)} if skill.folder else {}
        return {"instructions": skill.body.strip() or skill.description} | folder
    raise CallError(
        "not_runnable", f"{skill.name!r} has neither code nor instructions", "Its host must run it."
    )


def _command(skill: Skill, entry: Path, site: Site, limits: Limits) -> list[str]:
    name, _, function = entry.name.partition(":")
    script = entry.with_name(name).resolve()
    if not (skill.folder and script.is_relative_to(skill.folder.resolve()) and script.is_file()):
        raise CallError("not_runnable", f"{skill.entry} is not a file in the folder of {skill.name!r}", _MEND)
    if script.suffix == ".py":
        caller = ["-P", _call_function.__file__, str(script), function] if function else [str(script)]
        return [python_for(skill, site.cache, limits), *caller]
    if not (program := _PROGRAMS.get(script.suffix)):
        return [str(script)]
    if not (found := shutil.which(program)):
        raise CallError("not_runnable", f"{skill.name!r} needs {program}", "Install it, and put it on PATH.")
    return [found, str(script)]


def _outcome(skill: Skill, ended: Exit) -> Any:
    text = ended.stdout.strip()
    last_line = text.rpartition("\n")[2]  # below any progress that the script printed
    for candidate in (text or "null", last_line if last_line.startswith(("{", "[")) else ""):
        with suppress(ValueError, RecursionError):
            value = _decoded(candidate)
            if ended.code == 0:
                return value
            if isinstance(value, dict) and (error := value.get("error")):
                failure = error if isinstance(error, dict) else {"message": error}
                raise _skill_error(skill, failure, "" if "code" in failure else ended.tail)
    if ended.code:
        raise _skill_error(skill, {"message": f"It exited with code {ended.code}."}, ended.tail)
    if skill.entry in ("run.py", "run.js") or ":" in str(skill.entry):
        raise CallError(
            "invalid_output", f"{skill.name!r} ran, but printed no JSON", _MEND, output=ended.tail
        )
    return text


def _call_here(
    skill: Skill, function: Callable[..., Any], arguments: dict[str, Any], site: Site, limits: Limits
) -> Any:
    typed = _typed(function, arguments)
    work = in_thread(lambda: function(**typed))
    limits.wait(work)
    if not work.exception() and inspect.iscoroutine(coroutine := work.result()):
        import asyncio

        work = asyncio.run_coroutine_threadsafe(coroutine, site.loop or _spare_loop())
        try:
            limits.wait(work)
        finally:
            work.cancel()
    if error := work.exception():
        raise _skill_error(skill, _call_function.failure(error), "")
    try:
        text = json.dumps(work.result(), default=_call_function.jsonable)
        limits.check_size(len(text))
        return _decoded(text)
    except (TypeError, ValueError, RecursionError) as error:
        raise CallError(
            "invalid_output", f"{skill.name!r} ran, but its result is not JSON ({error})", _MEND
        ) from None


def _typed(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """JSON values as the dates, paths, enums and models that the signature asks for."""
    adapters, typed = _adapters(function), dict(arguments)
    for name in adapters.keys() & arguments.keys():
        try:
            typed[name] = adapters[name].validate_python(arguments[name])
        except ValidationError as error:
            raise CallError("invalid_arguments", f"{name}: {describe(error)}", "Correct it.") from None
    return typed


@lru_cache(maxsize=256)
def _adapters(function: Callable[..., Any]) -> dict[str, TypeAdapter[Any]]:
    adapters = {}
    with suppress(NameError, ValueError, PydanticUserError):  # such a function comes with its own schema
        for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
            if parameter.annotation is not parameter.empty:
                adapters[name] = TypeAdapter(parameter.annotation)
    return adapters


@cache
def _spare_loop() -> AbstractEventLoop:
    import asyncio

    loop = asyncio.new_event_loop()
    in_thread(loop.run_forever)
    return loop


def _decoded(text: str) -> Any:
    """A value that any JSON reader takes: NaN becomes "NaN", and half a surrogate pair "?"."""
    value = json.loads(text, parse_constant=str)
    return json.loads(to_json(value).encode(errors="replace")) if "\\ud" in text.lower() else value


def _skill_error(skill: Skill, failure: dict[str, Any], output: str) -> CallError:
    code = str(failure.get("code") or "")
    message = failure.get("message") or skill.error_codes.get(code) or "It failed without saying why."
    return CallError("skill_error", str(message), error_code=code, output=output)
