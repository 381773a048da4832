"""Fitting the ranker, then the gate, then the pooler, and choosing the two cut-offs."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from fitting.samples import Sample
from skillsift.routing import fusion
from skillsift.routing.calibration import Calibration
from skillsift.routing.signals import Signal, Trait
from skillsift.routing.weights import Net

Stored = dict[str, Any]

# The weight of each situation, in every set.
_SITUATIONS = {"plain": 1.0, "taught": 0.5, "small": 0.3, "idle": 0.08, "long": 0.2}
_CANDIDATES = 48  # of one request, for the ranker
_HIDDEN = 12
_GATES = 5  # averaged: one alone is erratic where the sets have few cases
_SIZE = 3.15  # skills in a selection on average, for the floor
_K = 5


def train(samples: Sequence[Sample], silenced: float, for_gate: Callable[[Sample], bool] = bool) -> Stored:
    stored: Stored = {"ranker": _ranker([each for each in samples if each.needed.any()])}
    ranker = Net(stored["ranker"])
    shares = [fusion.view_shares(each.signals, ranker, Calibration()) for each in samples]

    stored["gate"] = _gate([pair for pair in zip(samples, shares, strict=True) if for_gate(pair[0])])
    gate = Net(stored["gate"])
    needs = [fusion.view_needs(each.signals, own, gate) for each, own in zip(samples, shares, strict=True)]

    wanting = [triple for triple in zip(samples, shares, needs, strict=True) if triple[0].expected]
    stored["pooler"] = _pooler([triple for triple in wanting if len(triple[1]) > 1])
    return stored | _cut_offs(
        [triple for triple in wanting if triple[0].situation == "plain"], stored, silenced
    )


def _ranker(samples: list[Sample]) -> Stored:
    """Listwise, on the whole of each request."""
    values = torch.zeros(len(samples), _CANDIDATES, len(Signal))
    fixed, wanted = torch.full(values.shape[:2], -1e4), torch.zeros(values.shape[:2])
    for place, sample in enumerate(samples):
        whole = sample.signals.values[0]
        kept = np.argsort(-whole.sum(axis=1) - 100 * sample.needed)[:_CANDIDATES]
        values[place, : len(kept)] = torch.tensor(whole[kept])
        fixed[place, : len(kept)] = torch.tensor(fusion.objections(whole[kept]))
        wanted[place, : len(kept)] = torch.tensor(sample.needed[kept] / sample.needed.sum())
    importance = torch.tensor(_importance(samples))

    def loss(outputs: torch.Tensor) -> torch.Tensor:
        weights = outputs.clamp(max=5).exp()
        logits = (values @ weights[..., None])[..., 0] + fixed
        return importance @ (2e-4 * weights.square().sum(1) - (wanted * logits.log_softmax(1)).sum(1))

    traits = np.array([each.signals.traits[0, : Trait.LIBRARY] for each in samples])
    return _fitted(traits, [len(Signal)], loss, decay=1e-2)


def _gate(pairs: list[tuple[Sample, np.ndarray]]) -> Stored:
    pairs = [(sample, shares) for sample, shares in pairs if sample.situation != "long"]
    samples = [sample for sample, _ in pairs]
    best = np.array([fusion.leaders(sample.signals, shares)[0] for sample, shares in pairs])
    inputs = fusion.gate_inputs(best, np.array([each.signals.traits[0] for each in samples]))
    wanted = torch.tensor([float(each.expected > 0) for each in samples])
    # Half the requests to a small library are strays: far more than in the sets, whose odds should hold.
    odds = [(2 if each.expected else 0.5) if each.situation == "small" else 1 for each in samples]
    importance = torch.tensor(_importance(samples) * np.float32(odds))

    def loss(outputs: torch.Tensor) -> torch.Tensor:
        return cross_entropy(outputs[:, 0], wanted, importance, reduction="sum")

    return _averaged([_fitted(inputs, [_HIDDEN, 1], loss, decay=2e-4, seed=seed) for seed in range(_GATES)])


def _averaged(nets: list[Stored]) -> Stored:
    """Nets with one hidden layer, as one wider net that gives the mean of their outputs."""
    hidden, last = (np.array([net["layers"][depth] for net in nets]) for depth in (0, 1))
    output = np.concatenate([*last[:, :-1], last[:, -1:].sum(axis=0)]) / len(nets)
    return nets[0] | {"layers": [_rounded(np.hstack(hidden)), _rounded(output)]}


def _pooler(triples: list[tuple[Sample, np.ndarray, np.ndarray]]) -> Stored:
    inputs = np.concatenate([fusion.pooler_inputs(shares, needs) for _, shares, needs in triples])
    samples = [sample for sample, _, _ in triples]
    wanted = torch.tensor(np.concatenate([each.needed for each in samples]), dtype=torch.float32)
    importance = torch.tensor(_importance(samples).repeat([len(each.needed) for each in samples]))
    # Hopeless candidates are most of the work, so a tenth of them stand for all.
    hopeless = torch.tensor(inputs[:, :2].max(axis=1) < -7) & (wanted == 0)
    kept = ~hopeless | (torch.arange(len(inputs)) % 10 == 0)
    wanted, importance = wanted[kept], (importance * (1 + 9 * hopeless))[kept]
    return _fitted(
        inputs[kept.numpy()],
        [_HIDDEN, 1],
        lambda outputs: cross_entropy(outputs[:, 0], wanted, importance, reduction="sum"),
        decay=2e-3,
    )


def _cut_offs(
    triples: list[tuple[Sample, np.ndarray, np.ndarray]], stored: Stored, silenced: float
) -> Stored:
    importance, pooler = _importance([sample for sample, _, _ in triples]), Net(stored["pooler"])
    confidences = np.array([fusion.confidence(needs) for _, _, needs in triples])
    threshold = np.quantile(confidences, silenced, weights=importance, method="inverted_cdf")
    best = np.array([np.sort(fusion.pool(shares, needs, pooler))[-_K:] for _, shares, needs in triples])
    answered = importance * (confidences >= threshold)
    floors = np.geomspace(0.001, 0.2, 200)
    floor = next((each for each in floors if answered @ (best >= each).sum(axis=1) <= _SIZE), floors[-1])
    return {"threshold": round(float(threshold), 3), "floor": round(float(floor), 4)}


def _importance(samples: Sequence[Sample]) -> np.ndarray:
    """Each set counts alike, whatever its number of cases. The sum is 1."""
    sizes = Counter((each.library, each.situation) for each in samples)
    weights = [
        _SITUATIONS[each.situation] / max(sizes[each.library, each.situation], 100) for each in samples
    ]
    return np.array(weights, dtype=np.float32) / sum(weights)


def _fitted(
    inputs: np.ndarray,
    sizes: list[int],
    loss: Callable[[torch.Tensor], torch.Tensor],
    decay: float,
    seed: int = 0,
) -> Stored:
    """A `Net` with layers of these sizes. It is fitted on standard scores, and stored for raw inputs."""
    low, high = np.quantile(inputs, [0.001, 0.999], axis=0).astype(np.float32)
    held = torch.tensor(inputs.clip(low, high))
    mean, spread = held.mean(0), held.std(0) + 1e-2
    torch.manual_seed(seed)
    layers = [torch.nn.Linear(*shape) for shape in pairwise([inputs.shape[1], *sizes])]
    net = torch.nn.Sequential(*[part for layer in layers for part in (layer, torch.nn.Tanh())][:-1])
    standard = (held - mean) / spread
    optimiser = torch.optim.LBFGS(net.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        total = loss(net(standard)) + decay * sum(layer.weight.square().sum() for layer in layers)
        total.backward()
        return total

    optimiser.step(step)
    with torch.no_grad():
        layers[0].weight /= spread
        layers[0].bias -= layers[0].weight @ mean
        tables = [torch.cat([layer.weight.T, layer.bias[None]]).numpy() for layer in layers]
    return {"low": _rounded(low), "high": _rounded(high), "layers": list(map(_rounded, tables))}


def _rounded(array: np.ndarray) -> list[Any]:
    return array.astype(float).round(4).tolist()
