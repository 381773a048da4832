"""How a request becomes a selection. Read this file from top to bottom."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from skillsift.index.snapshot import Snapshot
from skillsift.routing import cues
from skillsift.routing.access import Access, Eligibility
from skillsift.routing.calibration import Calibration
from skillsift.routing.evidence import Evidence, gather
from skillsift.routing.feedback import Lessons, Ruling, wording
from skillsift.routing.fusion import fuse
from skillsift.routing.invocation import invoked
from skillsift.routing.request import Request
from skillsift.routing.selection import Match, Outcome, Selection
from skillsift.routing.signals import POOL, Signals, measure

_TURNS = 4  # of a conversation, that a follow-up may reach back
_CARRIED = 0.9  # of its earlier score, for a skill that a follow-up keeps
_OWN_SUBJECT = 0.7  # a follow-up that scores this for a skill by itself has changed the subject
_PASSED_OVER = 3
_CACHED, _LONGEST_CACHED = 2048, 4000  # requests, characters


class Scored(NamedTuple):
    row: int
    score: float
    is_fit: bool  # worth its place in a prompt
    reason: str


@dataclass(frozen=True)
class Ranking:
    request: Request
    signals: Signals | None
    candidates: list[Scored]  # best first
    outcome: Outcome
    confidence: float
    threshold: float
    reason: str


class Selector:
    """Answers from one snapshot. A refresh makes a new selector, so its caches are never stale."""

    def __init__(self, snapshot: Snapshot, lessons: Lessons, calibration: Calibration) -> None:
        self.snapshot, self.lessons, self.calibration = snapshot, lessons, calibration
        self.library = snapshot.library
        self.eligibility = lru_cache(64)(partial(Eligibility, self.library))
        self._rankings: dict[object, Ranking] = {}

    def select(self, text: str, k: int, history: Sequence[str], access: Access, abstain: bool) -> Selection:
        ranking = self._ranking(text, tuple(history[-_TURNS:]), access, max(k, POOL))
        chosen, outcome = ranking.candidates[:k], ranking.outcome
        if abstain:
            chosen = [candidate for candidate in chosen if candidate.is_fit]
        elif chosen and outcome == "none":
            outcome = "match"
        return Selection(
            request=text,
            outcome=outcome,
            matches=tuple(self._match(candidate, ranking) for candidate in chosen),
            confidence=ranking.confidence,
            threshold=ranking.threshold,
            reason=ranking.reason,
            _library=self.library,
            _eligibility=self.eligibility(access),
            _others=partial(self._passed_over, ranking, chosen),
        )

    def explain(self, text: str, row: int, history: Sequence[str], access: Access) -> Match:
        """One skill's standing, even where it would be no candidate."""
        ranking = self._ranking(text, tuple(history[-_TURNS:]), access, POOL)
        if all(candidate.row != row for candidate in ranking.candidates):
            eligibility = self.eligibility(access)
            reason = "it is far from the request" if eligibility.eligible[row] else eligibility.refusal(row)
            request = ranking.request
            signals = measure(request, self.snapshot, eligibility, also=[row]) if request.clauses else None
            return self._match(
                Scored(row, 0.0, False, reason), Ranking(request, signals, [], "none", 0, 0, "")
            )
        return self._match(next(each for each in ranking.candidates if each.row == row), ranking)

    def forget(self) -> None:
        self._rankings = {}
        for encoder in self.snapshot.encoders:
            encoder.forget()

    def _ranking(self, text: str, history: tuple[str, ...], access: Access, pool: int) -> Ranking:
        key = (text, history, access, pool)
        if (ranking := self._rankings.get(key)) is None:
            ranking = self._rank(text, history, access, pool)
            if len(text) + sum(map(len, history)) <= _LONGEST_CACHED:
                if len(self._rankings) >= _CACHED:
                    self._rankings = {}
                self._rankings[key] = ranking
        return ranking

    def _rank(self, text: str, history: tuple[str, ...], access: Access, pool: int) -> Ranking:
        request, eligibility = Request.of(text), self.eligibility(access)

        # 1. Some skills are settled beforehand: by name, or by feedback on this very request.
        ruling = self._ruling(text, history)
        settled = dict.fromkeys(invoked(request.prose, self.library, eligibility), "the request invokes it")
        for row in ruling.expect:
            if eligibility.eligible[row]:
                settled.setdefault(row, "feedback on this request names it")
        if not request.clauses or not (settled or len(eligibility.rows)):
            blank = [
                Scored(row, 0.0, False, "the request is blank") for row in eligibility.rows[:pool].tolist()
            ]
            return Ranking(
                request,
                None,
                blank,
                "none",
                0.0,
                0.0,
                "the request is blank" if blank else "no skill is eligible",
            )

        # 2. Keywords and vectors find candidates, and their signals are fused into probabilities.
        earlier = self._earlier(history, access) if history and cues.is_follow_up(request.prose) else {}
        signals = measure(request, self.snapshot, eligibility, pool, also=[*settled, *earlier])
        shares, confidence, threshold, floor = fuse(signals, self.calibration)
        share_of = dict(zip(signals.rows.tolist(), shares.tolist(), strict=True))

        # 3. The outcome: is any skill needed, and does the request say enough to choose?
        if earlier and confidence * max(share_of.values()) >= max(_OWN_SUBJECT, threshold):
            earlier = {}
        outcome, reason = _decide(
            request,
            bool(settled),
            bool(earlier),
            ruling,
            confidence,
            threshold,
            signals,
            max(share_of.values()),
        )

        # 4. Each candidate gets its score, and is kept unless it is far behind.
        is_open = outcome == "unclear" or (confidence >= threshold and not ruling.nothing)
        candidates = []
        for row, share in share_of.items():
            if row in settled:
                continue
            if row in ruling.reject:
                candidates.append(Scored(row, 0.0, False, "feedback on this request rules it out"))
            elif _CARRIED * earlier.get(row, 0) > confidence * share and outcome == "match":
                candidates.append(
                    Scored(
                        row, _CARRIED * earlier[row], True, "the request follows on from one that needed it"
                    )
                )
            else:
                why = (
                    "no skill fits well enough"
                    if not is_open
                    else "it fits the request"
                    if share >= floor
                    else "others fit far better"
                )
                candidates.append(Scored(row, confidence * share, is_open and share >= floor, why))
        candidates.sort(key=lambda candidate: (not candidate.is_fit, -candidate.score))
        candidates[:0] = [Scored(row, 1.0, True, why) for row, why in settled.items()]
        if not candidates[0].is_fit and outcome != "none":
            outcome, reason = "none", "no skill stands out"
        return Ranking(
            request, signals, candidates, outcome, 1.0 if settled else confidence, threshold, reason
        )

    def _ruling(self, text: str, history: tuple[str, ...]) -> Ruling:
        rulings = self.lessons.rulings
        if not rulings:
            return Ruling()
        return rulings.get(wording(text, history)) or rulings.get(wording(text)) or Ruling()

    def _earlier(self, history: tuple[str, ...], access: Access) -> dict[int, float]:
        """The skills of the latest turn that needed any. Thanks and asides in between are passed over."""
        for turn in reversed(range(len(history))):
            ranking = self._ranking(history[turn], history[:turn], access, POOL)
            if ranking.outcome == "match":
                return {each.row: each.score for each in ranking.candidates[:_PASSED_OVER] if each.is_fit}
        return {}

    def _match(self, candidate: Scored, ranking: Ranking) -> Match:
        row, score, _, reason = candidate
        record = self.library.records[row]
        explain = (
            partial(gather, reason, row, ranking.request, ranking.signals, self.snapshot)
            if ranking.signals
            else partial(Evidence, reason)
        )
        return Match(record.name, record.id, score, row, self.library, explain)

    def _passed_over(self, ranking: Ranking, chosen: list[Scored]) -> list[Match]:
        others = ranking.candidates[len(chosen) : len(chosen) + _PASSED_OVER]
        return [
            self._match(other._replace(reason="it is beyond the top k") if other.is_fit else other, ranking)
            for other in others
        ]


def _decide(
    request: Request,
    settled: bool,
    follows: bool,
    ruling: Ruling,
    confidence: float,
    threshold: float,
    signals: Signals,
    best: float,
) -> tuple[Outcome, str]:
    if settled:
        return "match", "the request, or feedback on it, names a skill"
    if ruling.nothing:
        return "none", "feedback says that this request needs no skill"
    if follows:
        return "match", "the request follows on from an earlier one"
    if (
        best < 0.9
        and cues.is_vague(request.prose)
        and (confidence >= threshold or signals.counts[..., :3].any())
    ):
        return "unclear", "the request names a thing, but not what to do with it"
    if confidence < threshold:
        return "none", f"confidence {confidence:.2f} is below the threshold of {threshold:.2f}"
    return "match", f"confidence {confidence:.2f} reaches the threshold of {threshold:.2f}"
