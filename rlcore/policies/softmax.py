"""Softmax, or Boltzmann, action selection."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from rlcore import checks
from rlcore.arrays import Row
from rlcore.checks import setting
from rlcore.elementary import exp
from rlcore.jit import kernel
from rlcore.policies.base import Policy, choose, distribution, expectation, probability
from rlcore.policies.rows import argmax, entry, maximum, width
from rlcore.random.draws import Bits, uniform
from rlcore.schedules import Progress


class Boltzmann(NamedTuple):
    temperature: float


@attrs.frozen
class Softmax(Policy):
    """Each legal action with a chance in proportion to exp(Q / temperature)."""

    temperature: float = setting(checks.positive, default=1.0)

    def compile(self) -> Boltzmann:
        return Boltzmann(self.temperature)


@kernel
def _weight(value: float, best: float, temperature: float) -> float:
    """Measured from the best value, so that nothing overflows."""
    gap = value - best
    return exp(gap / temperature) if gap >= -700.0 * temperature else 0.0


class _Weights(NamedTuple):
    best: float
    temperature: float
    total: float


@distribution.register(Boltzmann)
def _distribution(policy: Boltzmann, row: Any, progress: Progress) -> _Weights:
    best, total = maximum(row), 0.0
    for a in range(width(row)):
        total += _weight(entry(row, a), best, policy.temperature)
    return _Weights(best, policy.temperature, total)


@probability.register(_Weights)
def _probability(weights: _Weights, value: float) -> float:
    return _weight(value, weights.best, weights.temperature) / weights.total


@choose.register(Boltzmann)
def _choose(policy: Boltzmann, row: Any, progress: Progress, key: Bits) -> int:
    weights, u, cumulative = distribution(policy, row, progress), uniform(key), 0.0
    for a in range(width(row)):
        cumulative += probability(weights, entry(row, a))
        if u < cumulative:
            return a
    return argmax(row)  # Rounding left the sum just short of 1.


@expectation.register(Boltzmann)
def _expectation(policy: Boltzmann, chooser: Row, judge: Row, progress: Progress) -> float:
    weights, total = distribution(policy, chooser, progress), 0.0
    for a in range(len(chooser)):
        chance = probability(weights, chooser[a])
        if chance > 0.0:
            total += chance * judge[a]
    return total
