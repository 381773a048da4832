"""A log of routing decisions, put to today's library."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from skillsift.encoding.probes import PAIRS
from skillsift.errors import InputError, Problem
from skillsift.files import parse_json_lines, read_appended
from skillsift.index.library import Library
from skillsift.routing.request import MAX_CHARACTERS
from skillsift.routing.router import Router
from skillsift.routing.selection import Outcome, Selection
from skillsift.tuning.likeness import Likeness
from skillsift.tuning.phrases import spellings

LAST = 10_000  # decisions

_AKIN = 0.25  # the likeness of two requests on one subject
_NEIGHBOURS = 100
_OPENING = 400  # characters of a request that its subject is judged by
_FEWEST_WORDS = 2  # "thanks" is no gap in a library
_WORDS = 5


class _Logged(BaseModel):
    class Match(BaseModel):
        name: str
        id: str = ""

    request: str = Field(max_length=MAX_CHARACTERS)
    history: tuple[str, ...] = ()
    outcome: Outcome
    matches: list[Match]


class Changed(NamedTuple):
    request: str
    before: str  # the first skill, or "(none)" or "(unclear)"
    now: str
    times: int


class Share(NamedTuple):
    """The percentage of requests for which a skill came first."""

    skill: str
    before: float
    now: float


class Cluster(NamedTuple):
    words: tuple[str, ...]
    requests: tuple[str, ...]  # the most typical first
    times: int


@dataclass(frozen=True)
class Replay:
    """Each list has the largest first."""

    decisions: int
    changed: list[Changed]
    never_chosen: list[str]  # today's skills that are in no selection
    fallen: list[Share]
    uncovered: list[Cluster]  # requests on one subject that get no skill
    problems: list[Problem]  # lines that could not be read

    def as_dict(self) -> dict[str, Any]:
        facts = vars(self).copy()
        for name in ("changed", "fallen", "uncovered", "problems"):
            facts[name] = [item._asdict() for item in facts[name]]
        return facts


def replay(router: Router, log: str | os.PathLike[str] | None = None, *, last: int = LAST) -> Replay:
    """Route the last logged requests again. Without `log`, the router's own is read."""
    if not (path := log or router.settings.log):
        raise InputError(
            "There is no log", "Name one. To keep one, add `log: routing.jsonl` to skillsift.yaml."
        )
    logged, problems = _read(Path(path).expanduser(), last)
    silent, library = router.with_edits({}), router.skills  # a trial router writes no log
    alone = list(dict.fromkeys(each.request for each in logged if not each.history))
    answers = dict(zip(alone, silent.route_many(alone), strict=True))
    today = [
        silent.route(each.request, history=each.history) if each.history else answers[each.request]
        for each in logged
    ]
    before, now = [_first(each, library) for each in logged], [_first(each, library) for each in today]
    steps = Counter(zip((each.request for each in logged), before, now, strict=True))
    chosen = {match.id for selection in today for match in selection}
    unused = (each.id for each in library.records if each.id not in chosen and each.tier != "always")
    return Replay(
        decisions=len(logged),
        changed=[Changed(*step, times) for step, times in steps.most_common() if step[1] != step[2]],
        never_chosen=list(map(library.label, unused)),
        fallen=_fallen(before, now),
        uncovered=_clusters(router, (each.request for each in today if each.outcome == "none")),
        problems=problems,
    )


def _read(path: Path, last: int) -> tuple[list[_Logged], list[Problem]]:
    records, problems = parse_json_lines(read_appended(path), path)
    logged = []
    for where, record in list(records.items())[-last:]:
        try:
            logged.append(_Logged.model_validate(record))
        except ValidationError:
            problems.append(Problem(str(path), f"{where} is not a routing decision", "Remove it."))
    if not logged:
        raise InputError("holds no routing decisions", "Name the file that the `log` setting writes.", path)
    return logged, problems


def _first(decision: _Logged | Selection, library: Library) -> str:
    if decision.outcome != "match" or not decision.matches:
        return f"({decision.outcome})"
    match = decision.matches[0]
    return library.label(match.id) if match.id in library.by_id else match.name


def _fallen(before: Sequence[str], now: Sequence[str]) -> list[Share]:
    was, has = Counter(before), Counter(now)
    return [
        Share(skill, round(100 * was[skill] / len(before), 2), round(100 * has[skill] / len(now), 2))
        for skill, _ in (was - has).most_common()
        if skill not in ("(none)", "(unclear)")
    ]


def _clusters(router: Router, requests: Iterable[str]) -> list[Cluster]:
    """The request with the most others near it takes them, then the next such, and so on."""
    times = Counter(text[:_OPENING] for text in requests if len(spellings(text[:_OPENING])) >= _FEWEST_WORDS)
    texts = list(times)
    likeness = _likeness(router, texts)
    near: defaultdict[int, list[int]] = defaultdict(list)
    for one, other, _ in likeness.neighbours(_NEIGHBOURS, _AKIN):
        near[one].append(other)
    free, clusters = set(range(len(texts))), []
    for centre in sorted(free, key=lambda one: -len(near[one])):
        members = [member for member in (centre, *near[centre]) if member in free] if centre in free else []
        if (total := sum(times[texts[member]] for member in members)) > 1:
            free -= set(members)
            used = Counter(word for one in members for word in dict.fromkeys(likeness.spelled[one].values()))
            words = tuple(
                word for word, count in used.most_common() if word and count >= min(len(members), 2)
            )
            if words or total > 2:  # two requests with no word in common are near by chance
                clusters.append(Cluster(words[:_WORDS], tuple(texts[member] for member in members), total))
    return sorted(clusters, key=lambda cluster: -cluster.times)


def _likeness(router: Router, texts: list[str]) -> Likeness:
    if router.settings.keywords_only or not texts or not len(router.skills):
        return Likeness(texts)
    vectors, _ = router.embed([*texts, *(request for request, _ in PAIRS)])
    return Likeness(texts, vectors[: len(texts)], vectors[len(texts) :])
