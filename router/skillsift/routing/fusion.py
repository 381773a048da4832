"""Signals to probabilities: which candidates fit, and whether any skill is needed at all."""

from math import exp, log
from typing import NamedTuple

import numpy as np

from skillsift.encoding.encoder import Floats
from skillsift.routing.calibration import Calibration
from skillsift.routing.signals import BY_KEYWORDS, BY_VECTORS, Signal, Signals, Trait
from skillsift.routing.weights import Net, built_in, mode_of

# Fixed, in log-odds: the benchmarks have too few real tags, plain "not for"s and homonyms to fit these.
_TAGS, _RULED_OUT, _OBJECTION, _SMALL_TALK, _LONE_WORD = 1.5, 8.0, 2.0, 8.0, 4.0
# They also lack short Chinese requests for English skills, where a gloss scores less than the word would.
_GLOSSED = 10.0

# With more signals, the gate learns to tell the benchmarks apart, and refuses real requests.
_GATED = np.array([Signal.KEYWORDS, Signal.LESSONS, Signal.CENTROID, Signal.PASSAGE])
_DECISIVE = 0.9
_TINY = np.float32(1e-5)


class Verdict(NamedTuple):
    shares: Floats  # for each candidate: the chance that it is needed, given that some skill is
    confidence: float  # the chance that some skill is
    threshold: float
    floor: float
    is_decisive: bool  # one skill, or one for each clause, stands far above the rest

    @property
    def is_needed(self) -> bool:
        return self.confidence >= self.threshold


def fuse(signals: Signals, calibration: Calibration) -> Verdict:
    weights = built_in(mode_of(signals.model))
    shares = view_shares(signals, weights.ranker, calibration)
    needs = view_needs(signals, shares, weights.gate)
    threshold = weights.threshold if calibration.threshold is None else calibration.threshold
    pooled, sure = pool(shares, needs, weights.pooler), confidence(needs)
    is_decisive = (
        min(float(_chance(needs[0])), float(pooled.max())) > _DECISIVE
        and sure >= threshold
        and (len(shares) == 1 or (shares[1:].max(axis=1) * _chance(needs[1:])).mean() > 0.5)
    )
    return Verdict(pooled, sure, threshold, weights.floor, bool(is_decisive))


def view_shares(signals: Signals, ranker: Net, calibration: Calibration) -> Floats:
    """A weighted sum of signals, so more evidence never lowers a skill: [view, candidate]."""
    weights = np.exp(ranker(signals.traits[:, : Trait.LIBRARY]))
    weights[:, BY_KEYWORDS] *= calibration.keywords
    weights[:, BY_VECTORS] *= calibration.vectors
    logits = (signals.values @ weights[..., None])[..., 0] + objections(signals.values)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def objections(values: Floats) -> Floats:
    return _RULED_OUT * values[..., Signal.RULED_OUT] + _OBJECTION * values[..., Signal.OBJECTION]


def view_needs(signals: Signals, shares: Floats, gate: Net) -> Floats:
    """The log-odds that each view needs a skill."""
    best = leaders(signals, shares)
    idle = np.maximum(signals.traits[:, Trait.SMALL_TALK] - best[:, Signal.PASSAGE], 0)
    by_hand = objections(best) + _TAGS * best[:, Signal.TAGS] - _SMALL_TALK * idle - _lone_word(best, signals)
    by_hand += _GLOSSED * signals.traits[:, Trait.GLOSSED] * best[:, Signal.HEADING]
    return np.asarray(gate(gate_inputs(best, signals.traits))[:, 0] + by_hand)


def _lone_word(best: Floats, signals: Signals) -> Floats:
    """One shared word among several others is no match, unless it is a tag or the meaning bears it out."""
    is_lone = (best[:, Signal.SHARED] == 1) & (best[:, Signal.TAGS] == 0)
    doubt = np.minimum(np.maximum(4 * (0.9 - best[:, Signal.PASSAGE]), 0), 1) if signals.model else 0.5
    return np.asarray(_LONE_WORD * doubt * (is_lone & (signals.traits[:, Trait.LENGTH] > 0.9)))


def leaders(signals: Signals, shares: Floats) -> Floats:
    """The signals of each view's best candidate."""
    return np.asarray(signals.values[np.arange(len(shares)), shares.argmax(axis=1)])


def gate_inputs(best: Floats, traits: Floats) -> Floats:
    return np.concatenate([best.take(_GATED, axis=1), traits[:, : Trait.SMALL_TALK]], axis=1)


def pool(shares: Floats, needs: Floats, pooler: Net) -> Floats:
    """One share for each candidate. Several can be near 1, where clauses need different skills."""
    return shares[0] if len(shares) == 1 else _chance(pooler(pooler_inputs(shares, needs))[:, 0])


def pooler_inputs(shares: Floats, needs: Floats) -> Floats:
    """[candidate, input]. A clause speaks for a candidate as far as that clause needs any skill."""
    votes = shares[1:] * _chance(needs[1:, None])
    standing = np.log(
        np.stack([shares[0], votes.max(axis=0), votes.sum(axis=0), votes[0], votes[-1]]) + _TINY
    )
    request = np.array([[log(len(votes))], [needs[0]], [needs[1:].max()]], dtype=np.float32)
    return np.concatenate([standing, request.repeat(shares.shape[1], axis=1)]).T


def confidence(needs: Floats) -> float:
    """One clause is enough, but among many clauses one may match by chance."""
    whole, *clauses = needs.tolist()
    need = max(whole, max(clauses) - log(len(clauses)) / 2) if clauses else whole
    return 1 / (1 + exp(min(-need, 50)))


def _chance(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * log_odds.astype(np.float64)), dtype=np.float32)
