"""Skills that the router would confuse, and skills that draw others' requests. No cases are needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from skillsift.catalog.skill import Skill
from skillsift.encoding.probes import PAIRS
from skillsift.encoding.terms import spaced
from skillsift.index.documents import Document
from skillsift.routing.router import Router
from skillsift.routing.selection import Match
from skillsift.tuning.findings import Finding
from skillsift.tuning.likeness import Likeness

_NEIGHBOURS = 3
_NEAR, _CLOSE = 0.25, 0.4  # likeness: a note, and a warning
_WORDS = 6
_PROBES = 300  # skills whose wording is routed
_FEWEST_DRAWN, _GREEDY_SHARE = 3, 0.03
_TIMES_THE_USUAL = 3


def conflicts(router: Router, skills: Sequence[Skill], labels: Sequence[str]) -> Iterator[Finding]:
    """`skills` and `labels` go by the rows of the router's library."""
    if len(skills) < 2:
        return
    fields = [Document(skill.model_copy(update={"body": ""})).fields() for skill in skills]
    texts = [f"{spaced(each.name)}\n{each.description}\n{each.tags}\n{each.examples}" for each in fields]
    yield from _pairs(_likeness(router, texts), skills, labels)
    probes = [(each.examples or each.description).partition("\n")[0] for each in fields]
    yield from _greedy(router, probes, skills, labels)


def _likeness(router: Router, texts: Sequence[str]) -> Likeness:
    if router.settings.keywords_only:
        return Likeness(texts)
    strangers, centroids = router.embed([description for _, description in PAIRS])
    return Likeness(texts, centroids, np.concatenate([centroids, strangers]))


def _pairs(likeness: Likeness, skills: Sequence[Skill], labels: Sequence[str]) -> Iterator[Finding]:
    near = likeness.neighbours(_NEIGHBOURS, _NEAR)
    for (one, other), score in {(min(a, b), max(a, b)): score for a, b, score in near}.items():
        if not (_competes(skills[one]) and _competes(skills[other])):
            continue
        shared = likeness.shared(one, other, _WORDS)
        apart = {labels[a]: likeness.apart(a, b, _WORDS) for a, b in ((one, other), (other, one))}
        parts = [f"{score:.0%} alike", f"both say {', '.join(shared)}" if shared else "they share no word"]
        parts += [f"only {label} says {', '.join(own)}" for label, own in apart.items() if own]
        details = {"likeness": round(score, 3), "shared": shared, "apart": apart}
        finding = Finding.of("conflict", apart, "; ".join(parts), skills[one].path, **details)
        yield finding if score >= _CLOSE else replace(finding, severity="note")


def _competes(skill: Skill) -> bool:
    return skill.tier == "on_demand" and skill.status != "deprecated"


def _greedy(
    router: Router, probes: Sequence[str], skills: Sequence[Skill], labels: Sequence[str]
) -> Iterator[Finding]:
    """Route skills' own wording. On average, a skill is the runner-up for one other."""
    rows = [row for row, probe in enumerate(probes) if probe and _competes(skills[row])]
    rows = rows[:: len(rows) // _PROBES + 1]
    drawn: defaultdict[str, dict[str, Match]] = defaultdict(dict)
    for row, ranking in zip(
        rows, router.route_many([probes[row] for row in rows], 2, abstain=False), strict=True
    ):
        if rival := next((match for match in ranking if match.id != skills[row].id), None):
            drawn[rival.id][labels[row]] = rival
    usual = len(rows) / max(len(drawn), 1)
    least = max(_FEWEST_DRAWN, _GREEDY_SHARE * len(rows), min(_TIMES_THE_USUAL * usual, len(rows) / 2))
    for rival_id, matches in drawn.items():
        if len(matches) < least:
            continue
        words = {owner: match.evidence.terms[0] for owner, match in matches.items() if match.evidence.terms}
        if len(words) >= least:
            row = router.skills.row(rival_id)
            some = ", ".join(f"{owner} (by {word!r})" for owner, word in list(words.items())[:_WORDS])
            message = f"it is the first rival of {len(words)} of {len(rows)} skills tried: {some}"
            yield Finding.of("greedy", [labels[row]], message, skills[row].path, draws_from=list(words))
