"""Calls to results: validation, permissions, processes, workflows and jobs. Start with runner.py."""

from importlib import import_module
from typing import TYPE_CHECKING

from skillsift.errors import InputError, install_advice

if TYPE_CHECKING:
    from skillsift.execution.approvals import Approval as Approval
    from skillsift.execution.calls import Call as Call
    from skillsift.execution.calls import parse_calls as parse_calls
    from skillsift.execution.flow import Fallback as Fallback
    from skillsift.execution.flow import Flow as Flow
    from skillsift.execution.flow import Loop as Loop
    from skillsift.execution.flow import Step as Step
    from skillsift.execution.jobs import Job as Job
    from skillsift.execution.jobs import Jobs as Jobs
    from skillsift.execution.loop import Answer as Answer
    from skillsift.execution.loop import solve as solve
    from skillsift.execution.policy import Caller as Caller
    from skillsift.execution.result import CallError as CallError
    from skillsift.execution.result import Result as Result
    from skillsift.execution.runner import Runner as Runner

_EXPORTS = {
    "approvals": ("Approval",),
    "calls": ("Call", "parse_calls"),
    "flow": ("Fallback", "Flow", "Loop", "Step"),
    "jobs": ("Job", "Jobs"),
    "loop": ("Answer", "solve"),
    "policy": ("Caller",),
    "result": ("CallError", "Result"),
    "runner": ("Runner",),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        if error.name != "dbos":
            raise
        raise InputError("Jobs need the 'run' extra", install_advice("run")) from None


def __dir__() -> list[str]:
    return sorted(_HOMES)
