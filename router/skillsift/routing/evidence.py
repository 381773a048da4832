"""Why a skill ranks where it does."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from skillsift.encoding.terms import count_terms, terms, terms_of, words
from skillsift.index.documents import Document, Kind
from skillsift.index.embedding import passage_hash
from skillsift.index.snapshot import Snapshot
from skillsift.routing.request import Request
from skillsift.routing.signals import Signal, Signals

_SHOWN_TERMS = 20


@dataclass(frozen=True)
class Evidence:
    reason: str  # why it was, or was not, chosen
    terms: tuple[str, ...] = ()  # the request's words that the skill has, in either language; rarest first
    tags: tuple[str, ...] = ()  # the skill's tags that the request has
    passage: str = ""  # the skill's text that is nearest in meaning
    not_for: str = ""  # what the skill rules out, where the request touches on it
    scores: dict[str, float] = field(default_factory=dict)  # each signal; docs/routing.md describes them

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def gather(
    reason: str, row: int, request: Request, measure: Callable[[], Signals], snapshot: Snapshot
) -> Evidence:
    signals = measure()
    # Only the skill's own text is quoted, so that one caller's feedback is never shown to another.
    document = snapshot.library.document(row, lessons=False)
    fields = document.fields()
    heading = snapshot.glossary.terms(fields.glossed)
    spelled = _spellings(f"{request.prose} {request.pasted}", snapshot)
    shared = spelled.keys() & {*heading, *count_terms(fields.detail)}
    objections = {text: (spelled.keys() - heading).intersection(terms(text)) for text in document.boundaries}
    scores = signals.values[0, signals.rows.searchsorted(row)].tolist()
    return Evidence(
        reason=reason,
        terms=_rarest_first({term: spelled[term] for term in sorted(shared)}, snapshot),
        tags=tuple(
            tag
            for tag in snapshot.library[row].tags
            if (parts := set(terms(tag))) and parts <= spelled.keys()
        ),
        passage=_best_passage(row, document, request, signals, snapshot),
        not_for=max(filter(objections.get, objections), key=lambda text: len(objections[text]), default=""),
        scores={signal.name.lower(): round(scores[signal], 3) + 0.0 for signal in Signal},
    )


def _spellings(text: str, snapshot: Snapshot) -> dict[str, str]:
    """Each term of the text, glosses included, and the user's word for it."""
    spelled: dict[str, str] = {}
    for word in words(text):
        for term in terms_of(word):
            spelled.setdefault(term, word if word.isascii() or len(terms_of(word)) == 1 else term)
    for word, glosses in snapshot.glossary.words(text):
        for term in glosses if len(word) > 1 else ():
            spelled.setdefault(term, word)
    return spelled


def _rarest_first(spelled: dict[str, str], snapshot: Snapshot) -> tuple[str, ...]:
    """A Chinese character is left out where a longer word holds it."""
    longer = "".join(word for word in spelled.values() if len(word) > 1 and not word.isascii())
    found = [term for term, word in spelled.items() if len(word) > 1 or word not in longer]
    rarest = snapshot.keywords.look_up(found).skills.argsort(kind="stable")
    return tuple(dict.fromkeys(spelled[found[place]] for place in rarest))[:_SHOWN_TERMS]


def _best_passage(
    row: int, document: Document, request: Request, signals: Signals, snapshot: Snapshot
) -> str:
    dense = snapshot.vectors(english=request.english)
    if dense is None or signals.vectors is None:
        return ""
    best = dense[1].best_passage(signals.vectors, row)
    return next(
        (text for kind, text in document.passages() if kind != Kind.BOUNDARY and passage_hash(text) == best),
        "(a request learned from feedback)",
    )
