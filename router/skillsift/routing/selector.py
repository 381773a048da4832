"""How a request becomes a selection. Read this file from top to bottom."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from skillsift.index.snapshot import Snapshot
from skillsift.routing import cues
from skillsift.routing.access import Access, Eligibility
from skillsift.routing.calibration import Calibration
from skillsift.routing.evidence import Evidence, gather
from skillsift.routing.feedback import Lessons, Ruling
from skillsift.routing.fusion import Verdict, fuse
from skillsift.routing.invocation import invoked
from skillsift.routing.request import Request
from skillsift.routing.selection import Match, Outcome, Selection
from skillsift.routing.signals import POOL, Gauge, Signal, Signals, embed_together

_TURNS = 4  # of a conversation, that a follow-up may reach back
_CARRIED = 0.9  # of its earlier score, for a skill that a follow-up keeps
_OWN_SUBJECT = 0.7  # a follow-up that scores this for a skill by itself has changed the subject
_PLAIN = 0.95  # a share at which one word is enough to choose
_TELLING_LIBRARY = 100  # skills; among fewer, a word's rarity says too little for keywords to decide alone
_FEW = 3  # skills that a follow-up keeps, and passed-over ones that are explained
_CACHED, _LONGEST_CACHED = 2048, 4000  # requests, characters


class Ask(NamedTuple):
    """All that a ranking depends on."""

    text: str
    history: tuple[str, ...]
    access: Access
    pool: int

    @classmethod
    def of(cls, text: str, history: Sequence[str], access: Access, k: int = 1) -> Ask:
        return cls(text, tuple(history[-_TURNS:]), access, max(k, POOL))


class Draft(NamedTuple):
    """A ranking, as far as it gets without the encoder."""

    request: Request
    ruling: Ruling
    settled: dict[int, str]  # row -> why
    earlier: dict[int, float]  # row -> its score in the turn that this one follows on from
    gauge: Gauge
    decided: tuple[Signals, Verdict] | None  # by keywords alone


class Scored(NamedTuple):
    row: int
    score: float
    is_fit: bool  # worth its place in a prompt
    reason: str


class Ranking(NamedTuple):
    request: Request
    candidates: list[Scored]  # best first
    outcome: Outcome
    reason: str
    signals: Callable[[], Signals] | None = None  # all of them, for evidence
    confidence: float = 0.0
    threshold: float = 0.0


class Selector:
    """Answers from one snapshot. A refresh makes a new selector, so its caches are never stale."""

    def __init__(self, snapshot: Snapshot, lessons: Lessons, calibration: Calibration) -> None:
        self.snapshot, self.lessons, self.calibration = snapshot, lessons, calibration
        self.library = snapshot.library
        self.eligibility = lru_cache(64)(partial(Eligibility, self.library))
        self._may_skip_encoder = (
            len(self.library) >= _TELLING_LIBRARY
            and calibration.keywords >= calibration.vectors
            and not snapshot.settings.keywords_only
        )
        self._recent: dict[Ask, Ranking] = {}

    def select(self, asks: Sequence[Ask], k: int, abstain: bool) -> list[Selection]:
        return [
            self._selection(ask, ranking, k, abstain)
            for ask, ranking in zip(asks, self._rankings(asks), strict=True)
        ]

    def _rankings(self, asks: Sequence[Ask]) -> list[Ranking]:
        """Each stage takes all the requests, so that the encoder's runs on every core."""
        known = {ask: ranking for ask in asks if (ranking := self._recent.get(ask))}
        drafts = {ask: self._draft(ask) for ask in dict.fromkeys(asks) if ask not in known}
        if len(drafts) > 1:
            undecided = (each for each in drafts.values() if isinstance(each, Draft) and not each.decided)
            embed_together([each.request for each in undecided], self.snapshot)
        for ask, draft in drafts.items():
            known[ask] = self._finish(draft, ask.pool) if isinstance(draft, Draft) else draft
            self._remember(ask, known[ask])
        return [known[ask] for ask in asks]

    def _draft(self, ask: Ask) -> Draft | Ranking:
        request, eligibility = Request.of(ask.text), self.eligibility(ask.access)

        # 1. Some skills are settled beforehand: by name, or by feedback on this very request.
        ruling = self.lessons.ruling(ask.text, ask.history)
        settled = dict.fromkeys(invoked(request.prose, self.library, eligibility), "the request invokes it")
        for row in ruling.expect:
            if eligibility.eligible[row]:
                settled.setdefault(row, "feedback on this request names it")
        if not (request.clauses and (settled or len(eligibility.rows))):
            why = "no skill is eligible" if request.clauses else "the request is blank"
            unranked = [Scored(row, 0.0, False, why) for row in eligibility.rows[: ask.pool].tolist()]
            return Ranking(request, unranked, "none", why)

        # 2. Keywords find candidates. Where they leave no doubt, the encoder's time is saved.
        earlier = self._earlier(ask) if ask.history and cues.is_follow_up(request.prose) else {}
        gauge = Gauge(request, self.snapshot, eligibility, ask.pool, also=[*settled, *earlier])
        decided = None
        if self._may_skip_encoder and gauge.has_strong_keywords:
            verdict = fuse(signals := gauge.by_keywords(), self.calibration)
            decided = (signals, verdict) if verdict.is_decisive else None
        return Draft(request, ruling, settled, earlier, gauge, decided)

    def _finish(self, draft: Draft, pool: int) -> Ranking:
        request, ruling, settled, earlier, gauge, decided = draft

        # 3. Otherwise vectors find more, and all the signals are fused into probabilities.
        signals, verdict = decided or (every := gauge.by_all(), fuse(every, self.calibration))
        if ruling.nothing or (earlier and verdict.confidence * verdict.shares.max() >= _OWN_SUBJECT):
            earlier = {}

        # 4. The outcome: is any skill needed, and does the request say enough to choose?
        outcome, reason = _decide(request, bool(settled), bool(earlier), ruling, signals, verdict)

        # 5. Each candidate gets its score, and is kept unless it is far behind.
        is_open = outcome == "unclear" or (verdict.is_needed and not ruling.nothing)
        shares = dict(zip(signals.rows.tolist(), verdict.shares.tolist(), strict=True))
        best = sorted(shares, key=shares.__getitem__, reverse=True)[: pool + len(ruling.reject)]
        others = [
            _score(row, shares[row], earlier.get(row, 0.0), row in ruling.reject, is_open, verdict)
            for row in dict.fromkeys([*best, *earlier])
            if row not in settled
        ]
        others.sort(key=lambda candidate: (not candidate.is_fit, -candidate.score))
        candidates = [Scored(row, 1.0, True, why) for row, why in settled.items()] + others
        if not candidates[0].is_fit and outcome != "none":
            outcome, reason = "none", "no skill stands out"
        confidence = 1.0 if settled else verdict.confidence
        measured = (lambda: signals) if signals.model else cache(gauge.by_all)
        return Ranking(request, candidates, outcome, reason, measured, confidence, verdict.threshold)

    def _selection(self, ask: Ask, ranking: Ranking, k: int, abstain: bool) -> Selection:
        chosen, outcome = ranking.candidates[:k], ranking.outcome
        if abstain:
            chosen = [candidate for candidate in chosen if candidate.is_fit]
        elif chosen and outcome == "none":
            outcome = "match"
        return Selection(
            request=ask.text,
            outcome=outcome,
            matches=tuple([self._match(candidate, ranking) for candidate in chosen]),
            confidence=ranking.confidence,
            threshold=ranking.threshold,
            reason=ranking.reason,
            _library=self.library,
            _eligibility=self.eligibility(ask.access),
            _others=partial(self._passed_over, ranking, len(chosen)),
        )

    def _earlier(self, ask: Ask) -> dict[int, float]:
        """The skills of the latest turn that needed any. Thanks and asides in between are passed over."""
        for turn in reversed(range(len(ask.history))):
            [ranking] = self._rankings([Ask.of(ask.history[turn], ask.history[:turn], ask.access)])
            if ranking.outcome == "match":
                return {each.row: each.score for each in ranking.candidates[:_FEW] if each.is_fit}
        return {}

    def _remember(self, ask: Ask, ranking: Ranking) -> None:
        if len(ask.text) + sum(map(len, ask.history)) <= _LONGEST_CACHED:
            if len(self._recent) >= _CACHED:
                self._recent = {}
            self._recent[ask] = ranking

    def forget(self) -> None:
        self._recent = {}
        for encoder in self.snapshot.encoders:
            encoder.forget()

    def explain(self, ask: Ask, row: int) -> Match:
        """One skill's standing, even where it would be no candidate."""
        [ranking] = self._rankings([ask])
        if candidate := next((each for each in ranking.candidates if each.row == row), None):
            return self._match(candidate, ranking)
        eligibility = self.eligibility(ask.access)
        reason = "it is far from the request" if eligibility.eligible[row] else eligibility.refusal(row)
        if ranking.request.clauses:
            gauge = Gauge(ranking.request, self.snapshot, eligibility, POOL, also=[row])
            ranking = ranking._replace(signals=gauge.by_all)
        return self._match(Scored(row, 0.0, False, reason), ranking)

    def _match(self, candidate: Scored, ranking: Ranking) -> Match:
        row, score, _, reason = candidate
        record = self.library.records[row]
        explain = (
            partial(gather, reason, row, ranking.request, ranking.signals, self.snapshot)
            if ranking.signals
            else partial(Evidence, reason)
        )
        return Match(record.name, record.id, score, row, self.library, explain)

    def _passed_over(self, ranking: Ranking, chosen: int) -> list[Match]:
        return [
            self._match(other._replace(reason="it is beyond the top k") if other.is_fit else other, ranking)
            for other in ranking.candidates[chosen : chosen + _FEW]
        ]


def _decide(
    request: Request, settled: bool, follows: bool, ruling: Ruling, signals: Signals, verdict: Verdict
) -> tuple[Outcome, str]:
    if settled:
        return "match", "the request, or feedback on it, names a skill"
    if ruling.nothing:
        return "none", "feedback says that this request needs no skill"
    if follows:
        return "match", "the request follows on from an earlier one"
    if _is_vague(request, signals, verdict):
        return "unclear", "the request says too little to choose"
    how = "reaches" if verdict.is_needed else "is below"
    reason = f"confidence {verdict.confidence:.2f} {how} the threshold of {verdict.threshold:.2f}"
    return "match" if verdict.is_needed else "none", reason


def _is_vague(request: Request, signals: Signals, verdict: Verdict) -> bool:
    if not cues.is_terse(request.prose):
        return False
    if cues.leaves_action_open(request.prose):
        return verdict.is_needed or bool(signals.values[0, :, Signal.HEADING].any())
    return verdict.is_needed and bool(verdict.shares.max() < _PLAIN)


def _score(row: int, share: float, earlier: float, rejected: bool, is_open: bool, verdict: Verdict) -> Scored:
    score = verdict.confidence * share
    if rejected:
        return Scored(row, 0.0, False, "feedback on this request rules it out")
    if earlier and _CARRIED * earlier > score:
        return Scored(row, _CARRIED * earlier, True, "the request follows on from one that needed it")
    if not (is_open or earlier):
        return Scored(row, score, False, "no skill fits well enough")
    if share < verdict.floor:
        return Scored(row, score, False, "others fit far better")
    return Scored(row, score, True, "it fits the request")
