"""How far values are from their own backup, with a bound on the rounding in that figure."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats
from rlcore.jit import compiled, i64, kernel, u64
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.choices import Choices

TINY = float(np.finfo(np.float64).tiny)  # More than all that underflow can lose in one sum.


class Values(NamedTuple):
    """The sum of two floats for each state, where `low` is what rounding took from `high`."""

    high: Floats
    low: Floats

    @classmethod
    def of(cls, v: Floats) -> Values:
        return cls(v, np.zeros(len(v)))

    def plus(self, step: Floats) -> Values:
        """Knuth's error-free sum."""
        step = step + self.low
        total = self.high + step
        taken = total - self.high
        return Values(total, (self.high - (total - taken)) + (step - taken))


@kernel
def rounding(outcomes: float) -> float:
    """The relative error of a mean over this many outcomes: see docs/bounds.md."""
    return (6.0 * outcomes + 10.0) * EPSILON


@kernel
def drift(model: Choices, choice: int, v: Floats, here: float) -> tuple[float, float, float, float]:
    """γ Σ p v(s′) - v(s) and its size, the chance of ending or being discounted, and `rounding`.

    It sums differences of values, so that the error grows with those and not with the values.
    """
    first, end = u64(model.offsets[choice]), u64(model.offsets[choice + u64(1)])
    total, size, ending = 0.0, 0.0, 1.0 if first == end else 0.0
    for i in range(first, end):
        if model.terminated[i]:
            ending += model.probabilities[i]
        else:
            step = model.probabilities[i] * (v[model.next_states[i]] - here)
            total += step
            size += abs(step)
    leak = (1.0 - model.gamma) + model.gamma * ending
    total, size = model.gamma * total - leak * here, model.gamma * size + leak * abs(here)
    return total, size, leak, rounding(i64(end - first))


def residuals(model: Choices, values: Values) -> tuple[Floats, Floats]:
    """Each choice's backup less its state's value, and the most by which that can be wrong."""
    gains, errors = np.empty(len(model.rewards)), np.empty(len(model.rewards))
    _fill(model, values, gains, errors)
    return gains, errors


@compiled()
def _fill(model: Choices, values: Values, gains: Floats, errors: Floats) -> None:
    for s in range(len(values.high)):
        for choice in range(u64(model.firsts[s]), u64(model.firsts[s + 1])):
            high, high_size, _, unit = drift(model, choice, values.high, values.high[s])
            low, low_size, _, _ = drift(model, choice, values.low, values.low[s])
            gains[choice] = model.rewards[choice] + high + low
            errors[choice] = unit * (abs(model.stakes[choice]) + high_size + low_size) + TINY
