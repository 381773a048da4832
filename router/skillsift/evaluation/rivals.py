"""Other ways to pick from a router's skills, to evaluate beside it."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy

import numpy as np

from skillsift.catalog.case import Case
from skillsift.encoding.encoder import Floats
from skillsift.encoding.terms import terms
from skillsift.errors import InputError
from skillsift.evaluation.answers import Ask, json_in, strings
from skillsift.evaluation.decision import DEPTH
from skillsift.evaluation.harness import evaluate
from skillsift.evaluation.report import Report
from skillsift.routing.access import Access, Eligibility
from skillsift.routing.router import Router

Picker = Callable[[str], list[str]]

_COSINE_WEIGHT = 0.6
_PICK = """{skills}

The user's earlier requests: {history}
The user's request: {request}

Which of these skills does the request need?
Answer with a JSON list of their names, best first, or [] if none fits."""

_log = logging.getLogger("skillsift")


def evaluate_rivals(
    router: Router, cases: Sequence[Case], k: int = 5, access: Access | None = None
) -> dict[str, Report]:
    """A report for each rival that needs no chat model."""
    if router.settings.keywords_only:
        raise InputError("The rivals need a model to compare with", "Leave out --keywords-only.")
    rivals: dict[str, Router | Picker] = {
        "keywords alone": keywords_alone(router),
        "vectors alone": vectors_alone(router, access=access),
        "plain recipe": plain_recipe(router, access=access),
    }
    return {
        name: evaluate(rival, cases, k=k, access=access, library=router) for name, rival in rivals.items()
    }


def keywords_alone(router: Router) -> Router:
    """The same router, without its model."""
    twin = copy(router)
    twin.settings = router.settings.changed(keywords_only=True)
    return twin.with_edits({})


def vectors_alone(router: Router, threshold: float = -math.inf, *, access: Access | None = None) -> Picker:
    """By the cosine of the request and each skill. It abstains only if given a threshold."""
    return _by_score(router, lambda request: _cosines(router, request), threshold, access)


def plain_recipe(router: Router, threshold: float = -math.inf, *, access: Access | None = None) -> Picker:
    """1 for each tag that the request holds, plus 0.6 times the cosine."""
    tagged = defaultdict(list)
    for row, skill in enumerate(router.skills):
        for tag in {frozenset(terms(tag)) for tag in skill.tags} - {frozenset()}:
            tagged[tag].append(row)

    def scores(request: str) -> Floats:
        asked, total = set(terms(request)), _COSINE_WEIGHT * _cosines(router, request)
        for tag in filter(asked.issuperset, tagged):
            total[tagged[tag]] += 1
        return total

    return _by_score(router, scores, threshold, access)


def llm_picker(
    router: Router, ask: Ask | None = None, k: int = DEPTH, *, access: Access | None = None
) -> Picker:
    """A chat model picks from the router's top `k`: `ask`, or the model that the settings name."""
    from skillsift.encoding.chat import Chat

    answer = ask or Chat.from_settings(router.settings).ask

    def pick(request: str, history: Sequence[str] = ()) -> list[str]:
        top = router.rank(request, k, history=history, access=access)
        listing = top.prompt(budget=400 * (k + len(top.always)))
        names = json_in(answer(_PICK.format(skills=listing, history=list(history), request=request)), "[")
        if names is None:
            _log.warning("The model's answer holds no list, and counts as picking nothing: %r", request[:60])
        offered = {match.name.casefold(): router.skills.label(match.id) for match in reversed(top)}
        return [offered[name] for name in map(str.casefold, strings(names)) if name in offered]

    return pick


def _cosines(router: Router, request: str) -> Floats:
    requests, skills = router.embed([request])
    return np.asarray(skills @ requests[0])


def _by_score(
    router: Router, score: Callable[[str], Floats], threshold: float, access: Access | None
) -> Picker:
    library = router.skills
    rows = Eligibility(library, access or Access()).rows

    def pick(request: str) -> list[str]:
        scores = score(request)
        best = rows[np.argsort(-scores[rows], kind="stable")[:DEPTH]].tolist()
        return [library.label(library.records[row].id) for row in best if scores[row] >= threshold]

    return pick
