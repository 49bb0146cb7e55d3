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
from rlcore.random.draws import Bits, fold_in, uniform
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
    """Draw by cheap ceilings on the weights, and keep the draw with the chance weight / ceiling."""
    best, total = maximum(row), 0.0
    for a in range(width(row)):
        total += _ceiling(entry(row, a), best, policy.temperature)
    for _ in range(64 * width(row)):  # All fail with a chance under e⁻⁶⁴.
        u = uniform(key) * total
        for a in range(width(row)):
            value = entry(row, a)
            ceiling = _ceiling(value, best, policy.temperature)
            if u < ceiling:
                if value == best or u < _weight(value, best, policy.temperature):
                    return a
                break
            u -= ceiling
        key = fold_in(key, 0)
    return argmax(row)


@kernel
def _ceiling(value: float, best: float, temperature: float) -> float:
    """At least the weight, as exp(-x) ≤ (8 / (8 + x))⁸."""
    power = 8.0 * temperature / (8.0 * temperature + (best - value))
    power *= power
    power *= power
    return power * power


@expectation.register(Boltzmann)
def _expectation(policy: Boltzmann, chooser: Row, judge: Row, progress: Progress) -> float:
    weights, total = distribution(policy, chooser, progress), 0.0
    for a in range(len(chooser)):
        chance = probability(weights, chooser[a])
        if chance > 0.0:
            total += chance * judge[a]
    return total
