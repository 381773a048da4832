"""A request's terms, and how much each counts in each view of it."""

from math import log
from typing import NamedTuple

import numpy as np

from skillsift.encoding.encoder import Floats
from skillsift.encoding.terms import phrases, terms
from skillsift.index.glossary import Glossary
from skillsift.index.keywords import Query
from skillsift.index.snapshot import Snapshot
from skillsift.routing.request import Request

_PASTED = 0.3
_NUMBER = 0.3  # usually an argument, and no sign of the skill
_CHARACTER, _PAIR = 0.35, 0.6  # a Chinese word gives several terms, which should count as one
_REPEATED = 0.3  # more, for each factor of e
_HAN = "\u3040"  # and kana
_LEAST_MASS = 0.3
_MOST_TERMS = 600  # of a very long request; the weightiest are kept


class Words(NamedTuple):
    query: Query  # the terms that the library knows: single words, then phrases
    singles: int  # how many are single words
    presence: Floats  # [view, term]: about 1 where the view has the term
    weights: Floats  # the same, times the term's rarity
    mass: Floats  # [view]: the weight of all its single words, known or not


class _View(NamedTuple):
    singles: dict[str, float]
    phrases: dict[str, float]


def word_views(request: Request, snapshot: Snapshot) -> Words:
    views = [_view(clause, snapshot.glossary) for clause in request.clauses]
    if len(views) > 1:
        views.insert(0, _view("\n".join(request.clauses) + request.skipped, snapshot.glossary))
    whole = views[0]
    for term in terms(request.pasted):
        whole.singles.setdefault(term, _PASTED)

    listed = [*whole.singles, *whole.phrases]
    query = snapshot.keywords.look_up(listed)
    rarity = dict(zip(whole.singles, query.rarity.tolist(), strict=False))
    if snapshot.library.english and not request.english:  # glosses stand for the Chinese that it lacks
        rarity |= {
            term: 0 for term, held in zip(rarity, query.skills, strict=False) if not held and term >= _HAN
        }
    mass = [sum([weight * rarity.get(term, 1) for term, weight in view.singles.items()]) for view in views]

    known = query.skills.nonzero()[0]
    if len(known) > _MOST_TERMS:
        weights = query.rarity * np.array([*whole.singles.values(), *whole.phrases.values()])
        known = np.sort(known[(-weights[known]).argsort(kind="stable")[:_MOST_TERMS]])
    query, kept = query.only(known), [listed[place] for place in known.tolist()]
    table = [[view.singles.get(term) or view.phrases.get(term, 0) for term in kept] for view in views]
    presence = np.array(table, dtype=np.float32)
    singles = int(known.searchsorted(len(whole.singles)))
    return Words(query, singles, presence, presence * query.rarity, np.array(mass, np.float32) + _LEAST_MASS)


def _view(text: str, glossary: Glossary) -> _View:
    found = terms(text)
    times = dict.fromkeys(found, 0)
    for term in found:
        times[term] += 1
    singles = {term: _worth(term) * (1 + _REPEATED * log(count)) for term, count in times.items()}
    return _View(glossary.glosses(text) | singles, dict.fromkeys(phrases(found), 1.0))


def _worth(term: str) -> float:
    if term[0].isdigit():
        return _NUMBER
    return 1 if term < _HAN else _CHARACTER if len(term) == 1 else _PAIR
