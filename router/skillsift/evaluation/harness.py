"""Putting cases to a router, or to any function from a request to skills' names."""

import inspect
import os
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import batched
from pathlib import Path
from time import perf_counter
from typing import Any

from skillsift.catalog.case import Case
from skillsift.catalog.cases import CasesError, Check, load_cases, own_cases
from skillsift.errors import InputError, Problem
from skillsift.evaluation.decision import DEPTH, Decision
from skillsift.evaluation.labels import Labels
from skillsift.evaluation.report import Report
from skillsift.routing.access import Access
from skillsift.routing.router import Router
from skillsift.routing.selection import Selection

Cases = str | os.PathLike[str] | Iterable[Case | str | os.PathLike[str]]

_BATCH = 256  # few enough that the router still remembers each request when it is asked to rank it


def evaluate(
    router: Router | Callable[..., object],
    cases: Cases | None = None,
    *,
    k: int = 5,
    access: Access | None = None,
    library: Router | None = None,
) -> Report:
    """Score a router, or a callable that gives names, best first. Without `cases`, the skills' own serve.

    With `library`, a callable's cases are checked against that router's skills, and grouped as its are.
    """
    if k < 1:
        raise InputError(f"k is {k}", "Give a whole number of 1 or more.")
    owner = _pinned(router) if isinstance(router, Router) else library and _pinned(library)
    given = gather_cases(cases, owner)
    labels = Labels(owner.skills) if owner else None
    judged = given if labels is None else labels.cases(given)
    if owner and labels is not None and isinstance(router, Router):
        decisions = list(_routed(owner, judged, k, access, labels))
    else:
        ask = _asker(router)
        decisions = [
            _picked(ask, case, k, labels, bool(owner and owner.has_learned(case))) for case in judged
        ]
    return Report(decisions, k=k, skipped=len(given) - len(judged), router=owner, access=access)


def gather_cases(cases: Cases | None, router: Router | None) -> list[Case]:
    """Cases as they are, those in files and folders, or with None the skills' own. Names are checked."""
    skills, check = (router.skills, Labels(router.skills).check) if router else (None, None)
    if cases is None:
        found = own_cases(skills or (), check=check)
    else:
        given = [cases] if isinstance(cases, str | os.PathLike | Case) else list(cases)
        found = [each for each in given if isinstance(each, Case)]
        if problems := list(_problems(found, check)):
            raise CasesError(problems)
        if paths := [Path(each) for each in given if not isinstance(each, Case)]:
            found += load_cases(paths, skills, check=check)
    if not found:
        raise InputError("There are no cases", "Name a file of cases; `skillsift cases draft` starts one.")
    return found


def _problems(cases: Iterable[Case], check: Check | None) -> Iterator[Problem]:
    """Of cases that were made in code, and so have no file to be named by."""
    for case in cases:
        try:
            if case.kind == "positive" and not (case.expect or case.reject):
                raise InputError("expects no skill", "Give it `expect` or a `kind`.")
            if check:
                check(case)
        except InputError as error:
            yield error.problem._replace(
                cause=f"The case {case.id or case.request[:60]!r} {error.problem.cause}"
            )


def _pinned(router: Router) -> Router:
    """Unmoved by a later refresh, and silent: cases are not traffic, so they stay out of the decision log."""
    pinned = copy(router)
    pinned.settings = router.settings.model_copy(update={"log": None})
    return pinned


def _routed(
    router: Router, cases: list[Case], k: int, access: Access | None, labels: Labels
) -> Iterator[Decision]:
    for batch in batched(cases, _BATCH, strict=False):
        alone = iter(
            router.route_many([case.request for case in batch if not case.history], k, access=access)
        )
        for case in batch:
            asked: dict[str, Any] = {"request": case.request, "history": case.history, "access": access}
            selection = router.route(k=k, **asked) if case.history else next(alone)
            ranking = router.rank(k=max(k, DEPTH), **asked)
            yield _decision(case, selection, ranking, router.has_learned(case), labels)


def _decision(
    case: Case, selection: Selection, ranking: Selection, learned: bool, labels: Labels
) -> Decision:
    return Decision(
        case,
        selection.outcome,
        selected=tuple([labels[match.id] for match in selection.matches]),
        ranked=tuple([labels[match.id] for match in ranking.matches]),
        scores=tuple([match.score for match in ranking.matches]),
        confidence=selection.confidence,
        threshold=selection.threshold,
        learned=learned,
    )


def _asker(picker: object) -> Callable[[Case], object]:
    if not callable(picker):
        raise InputError(f"{type(picker).__name__} cannot be evaluated", "Pass a Router, or a function.")
    try:
        takes_history = "history" in inspect.signature(picker, annotation_format=Format.STRING).parameters
    except ValueError:  # some built-in functions have no signature
        takes_history = False
    if takes_history:
        return lambda case: picker(case.request, history=case.history)
    return lambda case: picker(case.request)


def _picked(
    ask: Callable[[Case], object], case: Case, k: int, labels: Labels | None, learned: bool
) -> Decision:
    start = perf_counter()
    answer = ask(case)
    items = () if answer is None else [answer] if isinstance(answer, str) else answer
    names = [_name(item, labels) for item in (items if isinstance(items, Iterable) else [items])]
    ranked = tuple(dict.fromkeys(filter(None, names)))[: max(k, DEPTH)]
    outcome = answer.outcome if isinstance(answer, Selection) else "match" if ranked else "none"
    return Decision(case, outcome, ranked[:k], ranked, learned=learned, seconds=perf_counter() - start)


def _name(item: object, labels: Labels | None) -> str:
    """Of a string, a Match or a Skill. A name that the library lacks is a wrong answer, not an error."""
    name = getattr(item, "name", item)
    if not isinstance(name, str):
        raise InputError(f"The callable gave {type(item).__name__}", "Return skills' names, best first.")
    for known in (getattr(item, "id", ""), name):
        if labels is not None and isinstance(known, str) and len(labels.library.rows(known)) == 1:
            return labels[known]
    return name
