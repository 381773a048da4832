"""A workflow checked against a library, with its order worked out, before anything runs."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from pydantic import BaseModel

from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, did_you_mean
from skillsift.execution.arguments import checked_arguments
from skillsift.execution.flow import Flow, Step
from skillsift.execution.policy import Caller
from skillsift.execution.references import Reference, condition, references, resolved
from skillsift.execution.result import CallError
from skillsift.execution.runner import ANONYMOUS, Runner, is_repeatable

_Graph = dict[str, set[str]]


class Plan(BaseModel):
    """It is stored with a job, so that a change to a file cannot change a job under way."""

    flow: Flow
    waits: dict[str, list[str]]  # in running order: a step, to those that must have ended
    needs: dict[str, list[str]]  # a step, to those without whose results it is skipped
    rounds: dict[str, list[list[str]]]  # a step, to the steps that each of its loops repeats


def plan(flow: Flow, runner: Runner, caller: Caller = ANONYMOUS) -> Plan:
    """Raises InputError for whatever can be known to fail."""
    skills = _checked_skills(flow, runner, caller)
    waits: _Graph = {}
    needs: _Graph = {}
    for name, step in flow.steps.items():
        in_loops = [found for loop in step.loops for found in condition(loop.when).references]
        read = _steps_read(flow, f"step {name!r}", step.references())
        read |= _steps_read(flow, f"step {name!r}", in_loops) - {name}
        for other in (*step.requires, *step.after, *(loop.to for loop in step.loops)):
            _check_known(other, flow.steps, f"step {name!r} names the step {other!r}")
        needed = (found for found in references(step.args) if not found.lenient)
        needs[name] = {*_steps_read(flow, "", needed), *step.requires, *_prerequisites(name, skills)}
        waits[name] = {*read, *needs[name], *step.after}
    _steps_read(flow, "the output", references(flow.output))
    rounds = _close_loops(flow, waits)
    return Plan(
        flow=flow,
        waits={name: sorted(waits[name]) for name in _ordered(waits)},
        needs={name: sorted(needed) for name, needed in needs.items()},
        rounds=rounds,
    )


def _checked_skills(flow: Flow, runner: Runner, caller: Caller) -> dict[str, Skill]:
    """Each step's skill. Faults come together, so that one round of grants or edits mends them."""
    skills, faults = {}, []
    for name, step in flow.steps.items():
        try:
            skills[name] = _checked_skill(name, step, runner, caller)
        except InputError as error:
            faults.append(error.problem)
    if faults:
        first, *others = faults
        raise InputError(first.cause, "\n".join([first.remedy, *map(str, others)]))
    return skills


def _checked_skill(name: str, step: Step, runner: Runner, caller: Caller) -> Skill:
    skills = []
    try:
        for skill_name, args in step.calls():
            skills.append(runner.permitted(skill_name, caller))
            pending = frozenset(key for key, value in args.items() if any(references(value)))
            known = {key: "?" if key in pending else resolved(value, {}) for key, value in args.items()}
            checked_arguments(skills[-1], known, pending=pending)
    except CallError as error:
        raise InputError(f"step {name!r}: {error.problem.cause}", error.problem.remedy) from None
    if step.retries and not is_repeatable(skills[0]):
        cause = f"step {name!r} has retries, but {step.skill!r} is not safe to repeat"
        raise InputError(cause, "Remove them, or declare the skill idempotent if it is.")
    return skills[0]


def _prerequisites(name: str, skills: dict[str, Skill]) -> set[str]:
    """The steps that run the skills which this step's skill `requires`."""
    steps = set()
    for required in skills[name].requires:
        if not (running := {other for other, skill in skills.items() if skill.name == required}):
            cause = f"step {name!r}: {skills[name].name!r} requires {required!r} to run first"
            raise InputError(cause, "Add a step for it.")
        steps |= running
    return steps


def _steps_read(flow: Flow, reader: str, found: Iterable[Reference]) -> set[str]:
    steps = set()
    for reference in found:
        root, *rest = reference.path
        cause = f"{reader} refers to {reference}"
        _check_known(root, ("inputs", "previous", *flow.steps), cause)
        if root in flow.steps:
            steps.add(root)
        elif rest:
            _check_known(rest[0], flow.inputs if root == "inputs" else flow.steps, cause)
    return steps


def _check_known(name: str, known: Iterable[str], cause: str) -> None:
    if name not in known:
        remedy = did_you_mean(name, known) or "Correct the name; in text, write $$ for a dollar sign."
        raise InputError(f"{cause}, which does not exist", remedy)


def _close_loops(flow: Flow, waits: _Graph) -> dict[str, list[list[str]]]:
    """Find the steps of each loop, and make those that follow any of them wait for its last round."""
    upstream: _Graph = {}
    for name in _ordered(waits):
        upstream[name] = {name}.union(*(upstream[other] for other in waits[name]))
    rounds: dict[str, list[list[str]]] = {name: [] for name in flow.steps}
    for name, step in flow.steps.items():
        for loop in step.loops:
            if loop.to not in upstream[name]:
                cause = f"step {name!r} loops to {loop.to!r}, which does not come before it"
                raise InputError(cause, f"Refer to its result, or add 'after: {loop.to}'.")
            following = {other for other in flow.steps if loop.to in upstream[other]}
            rounds[name].append(sorted(following & upstream[name]))
            for other in following - upstream[name]:
                waits[other].add(name)
    for name, step in flow.steps.items():
        for reference in (found for found in step.references() if found.path[0] == "previous"):
            if not any(
                {name, *reference.path[1:2]} <= set(body) for loops in rounds.values() for body in loops
            ):
                cause = f"step {name!r} refers to {reference}, but shares no loop with that step"
                raise InputError(cause, "Leave out 'previous.', or add the loop.")
    return rounds


def _ordered(waits: _Graph) -> list[str]:
    try:
        return list(
            TopologicalSorter({name: sorted(before) for name, before in waits.items()}).static_order()
        )
    except CycleError as error:
        cause = f"the steps wait for each other: {' -> '.join(error.args[1])}"
        raise InputError(
            cause, "To go round, use 'loops', and read the last round as $previous.STEP."
        ) from None
