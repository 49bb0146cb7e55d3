"""How far values are from their own backup, in twice float64's precision."""

from __future__ import annotations

import math

import numpy as np

from rlcore.arrays import Floats
from rlcore.jit import compiled, i64, kernel, u64
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.choices import Choices
from rlcore.planning.cores import on_cores
from rlcore.planning.precise import Values, add_product, two_sum

TINY = float(np.finfo(np.float64).tiny)  # More than all that underflow can lose in one sum.


@kernel
def rounding(outcomes: int) -> float:
    """The relative error of a mean over this many outcomes: see docs/bounds.md."""
    return (6.0 * outcomes + 10.0) * EPSILON


def residuals(model: Choices, values: Values) -> tuple[Floats, Floats]:
    """Each choice's backup less its state's value, and the most by which that can be wrong."""
    gains, errors = np.empty(len(model.rewards)), np.empty(len(model.rewards))
    on_cores(_fill, model, values, gains, errors)
    return gains, errors


@compiled()
def _fill(
    model: Choices, values: Values, gains: Floats, errors: Floats, first: int, end: int
) -> None:
    for s in range(first, end):
        for choice in range(i64(model.firsts[s]), i64(model.firsts[s + 1])):
            gains[choice], errors[choice] = _residual(model, values, s, choice)


@kernel
def _residual(model: Choices, values: Values, s: int, choice: int) -> tuple[float, float]:
    first, end = u64(model.offsets[choice]), u64(model.offsets[choice + 1])
    reward, unit = model.rewards[choice], rounding(i64(end - first))
    if reward == -math.inf:
        return reward, 0.0
    if first == end:
        gain = (reward - values.high[s]) - values.low[s]
        return gain, unit * (abs(gain) + abs(values.low[s])) + TINY
    high = low = size = 0.0
    for i in range(first, end):
        pay = model.pays[i] if len(model.pays) else reward
        term, rest, magnitude = _surprise(model, values, s, i, pay)
        p = model.probabilities[i]
        high, low = add_product(high, low + p * rest, p, term)
        size += p * magnitude
    doubt = 1.0 if model.rounded else unit
    return high + low, unit * (abs(high + low) + doubt * size) + TINY


@kernel
def _surprise(
    model: Choices, values: Values, s: int, i: int, pay: float
) -> tuple[float, float, float]:
    """r + γ (v(s′) - v(s)) - (1 - γ) v(s) for one outcome, in two parts, and its terms' size."""
    t, going, gamma = model.next_states[i], 0.0 if model.terminated[i] else 1.0, model.gamma
    here, here_low = values.high[s], values.low[s]
    step, step_low = two_sum(going * values.high[t], -here)
    lows = going * values.low[t] - here_low
    leak, leak_low = two_sum(1.0, -gamma)
    rest = gamma * (step_low + lows) - leak * here_low - leak_low * here
    term, rest = add_product(pay, rest, gamma, step)
    term, rest = add_product(term, rest, -leak, here)
    size = abs(pay) + abs(step) + leak * abs(here)
    return term, rest, size + (abs(lows) if model.rounded else abs(lows) / EPSILON)
