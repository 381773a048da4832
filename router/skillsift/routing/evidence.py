"""Why a skill ranks where it does."""

from dataclasses import asdict, dataclass, field
from typing import Any

from skillsift.encoding.terms import terms, terms_of, words
from skillsift.index.documents import Fields, Kind
from skillsift.index.embedding import passage_hash
from skillsift.index.snapshot import Snapshot
from skillsift.routing.request import Request
from skillsift.routing.signals import SIGNALS, Signals

_AGAINST = Fields._fields.index("boundaries")
_SHOWN_TERMS = 20


@dataclass(frozen=True)
class Evidence:
    reason: str  # why it was, or was not, chosen
    terms: tuple[str, ...] = ()  # the request's words that the skill has, the rarest first
    tags: tuple[str, ...] = ()  # the skill's tags that the request has
    passage: str = ""  # the skill's text that is nearest in meaning
    not_for: str = ""  # what the skill rules out, where the request touches on it
    scores: dict[str, float] = field(default_factory=dict)  # each signal; docs/routing.md describes them

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def gather(reason: str, row: int, request: Request, signals: Signals, snapshot: Snapshot) -> Evidence:
    place = int(signals.rows.searchsorted(row))
    counts = signals.counts[:, place]
    shared = {
        term for term, held in zip(signals.terms, counts[:, :_AGAINST].any(axis=1), strict=True) if held
    }
    against = {term for term, held in zip(signals.terms, counts[:, _AGAINST], strict=True) if held} - shared
    document, asked = snapshot.library.document(row), set(signals.terms)
    scores = signals.values[:, place].max(axis=0).tolist()
    return Evidence(
        reason=reason,
        terms=_as_written(shared, f"{request.prose} {request.pasted}", snapshot),
        tags=tuple(
            tag for tag in snapshot.library[row].tags if (parts := terms(tag)) and asked.issuperset(parts)
        ),
        passage=_best_passage(row, request, signals, snapshot),
        not_for=next((text for text in document.boundaries if against.intersection(terms(text))), ""),
        scores={name: round(score, 3) for name, score in zip(SIGNALS, scores, strict=True)},
    )


def _as_written(shared: set[str], text: str, snapshot: Snapshot) -> tuple[str, ...]:
    """Stems back to the user's words. A Chinese character is left out where a pair holds it."""
    spelled: dict[str, str] = {}
    for word in words(text):
        for term in shared.intersection(terms_of(word)):
            spelled.setdefault(term, word if word.isascii() or len(terms_of(word)) == 1 else term)
    paired = "".join(term for term in spelled if len(term) > 1 and not term.isascii())
    found = sorted(term for term in spelled if len(term) > 1 or term not in paired)
    rarest = snapshot.keywords.look_up(found).skills.argsort(kind="stable")
    return tuple(dict.fromkeys(spelled[found[place]] for place in rarest))[:_SHOWN_TERMS]


def _best_passage(row: int, request: Request, signals: Signals, snapshot: Snapshot) -> str:
    dense = snapshot.vectors(english=request.english)
    if dense is None or signals.vectors is None:
        return ""
    best = dense[1].best_passage(signals.vectors, row)
    # Looked up among the skill's own texts, so that one caller's feedback is never shown to another.
    own = snapshot.library.document(row, lessons=False).passages()
    return next(
        (text for kind, text in own if kind != Kind.BOUNDARY and passage_hash(text) == best),
        "(a request learned from feedback)",
    )
