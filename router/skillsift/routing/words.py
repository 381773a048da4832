"""A request's terms, and how much each counts in each view of it."""

from collections import Counter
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
_REPEATED = 0.3  # for each factor of e
_LEAST_MASS = 0.3
_MOST_TERMS = 600  # of a very long request; the weightiest are kept


class Words(NamedTuple):
    query: Query  # the terms that the library knows: words, then phrases
    singles: int  # how many of them are words
    presence: Floats  # [view, term]: about 1 where the view has the term
    weights: Floats  # the same, times the term's rarity
    mass: Floats  # [view]: the weight of all its words, known or not


def word_views(request: Request, snapshot: Snapshot) -> Words:
    views = [_weighted(clause, snapshot.glossary) for clause in request.clauses]
    if len(views) > 1:
        views.insert(0, _weighted("\n".join(request.clauses) + request.skipped, snapshot.glossary))
    if request.pasted:
        views[0] = dict.fromkeys(terms(request.pasted), _PASTED) | views[0]
    listed = sorted(views[0], key=lambda term: " " in term)
    presence = _table(views, listed)
    query = snapshot.keywords.look_up(listed)
    words = sum(" " not in term for term in listed)
    mass = presence[:, :words] @ query.rarity[:words] + np.float32(_LEAST_MASS)

    known = query.skills.nonzero()[0]
    if len(known) > _MOST_TERMS:
        known = np.sort(known[(-presence[0] * query.rarity)[known].argsort(kind="stable")[:_MOST_TERMS]])
    query, presence = query.only(known), presence[:, known]
    return Words(query, int(known.searchsorted(words)), presence, presence * query.rarity, mass)


def _weighted(text: str, glossary: Glossary) -> dict[str, float]:
    found = terms(text)
    weights = {term: _worth(term) * (1 + _REPEATED * log(times)) for term, times in Counter(found).items()}
    return {**glossary.glosses(text), **weights, **dict.fromkeys(phrases(found), 1.0)}


def _worth(term: str) -> float:
    if term[0].isdigit():
        return _NUMBER
    return 1 if term[0] < "\u3040" else _CHARACTER if len(term) == 1 else _PAIR


def _table(views: list[dict[str, float]], listed: list[str]) -> Floats:
    place = {term: at for at, term in enumerate(listed)}
    table = np.zeros((len(views), len(listed)), dtype=np.float32)
    for row, view in zip(table, views, strict=True):
        shared = [term for term in view if term in place]
        row[[place[term] for term in shared]] = [view[term] for term in shared]
    return table
