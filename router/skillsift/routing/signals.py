"""Finding candidates for a request, and measuring how each fits it.

A request is seen through views: the whole of it, and each clause where it has several.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skillsift.encoding.encoder import Floats, unit
from skillsift.encoding.terms import terms
from skillsift.index.keywords import saturate
from skillsift.index.rows import Rows
from skillsift.index.snapshot import Snapshot
from skillsift.routing.access import Eligibility
from skillsift.routing.request import Request

POOL = 16
_PASTED_WEIGHT = 0.3

SIGNALS = ("centroid", "summary", "passage", "keywords")


class Signals(NamedTuple):
    rows: Rows
    values: Floats
    coverage: Floats
    terms: list[str]
    counts: NDArray[np.uint8]
    vectors: Floats | None


def measure(
    request: Request, snapshot: Snapshot, eligibility: Eligibility, pool: int = POOL, also: Sequence[int] = ()
) -> Signals:
    keywords = snapshot.keywords
    clause_terms = [terms(clause) for clause in request.clauses]
    whole = dict.fromkeys(terms(request.pasted), _PASTED_WEIGHT) | dict.fromkeys(terms(request.prose), 1.0)
    for each in clause_terms:
        whole |= dict.fromkeys(each, 1.0)
    place = {term: at for at, term in enumerate(whole)}
    several = len(request.clauses) > 1
    presence = np.zeros((1 + several * len(clause_terms), len(whole)), dtype=np.float32)
    presence[0] = list(whole.values())
    for view, each in enumerate(clause_terms if several else (), 1):
        presence[view, [place[term] for term in each]] = 1
    query = keywords.look_up(list(whole))
    weights = presence * query.rarity
    vectors = None
    found = [np.array(also, dtype=np.int64)]
    if dense := snapshot.vectors(english=request.english):
        encoder, index = dense
        vectors = encoder.queries(request.clauses)
        if several:
            shares = np.array([len(clause) for clause in request.clauses], dtype=np.float32) ** 0.7
            vectors = np.concatenate([unit(shares @ vectors)[None], vectors])
    if len(eligibility.rows) <= 2 * pool:
        found.append(eligibility.rows)
    else:
        found.append(
            index.search(vectors, eligibility.filter, pool).ravel() if dense else eligibility.rows[:pool]
        )
        found += keywords.search(query, weights, eligibility.filter, pool)
    rows = np.unique(np.concatenate(found))
    values = np.zeros((len(weights), len(rows), 4), dtype=np.float32)
    if dense:
        cosines = index.cosines(vectors, rows)
        values[..., 0] = vectors @ index.centroids[rows].T
        values[..., 1] = cosines[..., 0]
        values[..., 2] = cosines[..., :3].max(axis=2)
        values[..., :3] = encoder.landmarks.similarity(values[..., :3])
    counts = keywords.counts(query, rows)
    mass = weights.sum(axis=1) + 1e-6
    values[..., 3] = (
        weights @ saturate(keywords.frequencies(counts, rows).sum(axis=2)) / np.sqrt(mass)[:, None]
    )
    return Signals(rows, values, weights @ (query.skills > 0) / mass, list(whole), counts, vectors)
