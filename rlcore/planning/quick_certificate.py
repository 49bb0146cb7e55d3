"""Prove a bound in one pass over the model, where every step is discounted or has a cost.

Nothing here trusts the method that found the values. docs/bounds.md gives the proof.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled, i64, kernel, u64
from rlcore.planning.choices import Choices
from rlcore.planning.cores import on_cores
from rlcore.planning.residuals import TINY, rounding

ROUND_UP = 1 + 2**-40  # Covers the few operations that put a bound together.


class Certified(NamedTuple):
    """Both the optimal values and the policy's are within `bound` of `v`."""

    v: Floats
    policy: Ints
    bound: float


def certify_quickly(model: Choices, v: Floats, goal: float, given: Ints | None = None) -> Certified:
    """Certify `v` with the given policy, or else a greedy one. The bound is inf if this fails."""
    policy = np.zeros(model.n_states, np.uint32) if given is None else given
    top, bottom, bound = float(v.max()), float(v.min()), math.inf
    if not math.isfinite(top - bottom):
        return Certified(v, policy, bound)
    if model.gamma < 1:
        bound = _least_multiple(model, v, policy, given is None, 1.0, 0.0)
    if bound > goal:
        base = 2 * abs(top) + (top - bottom) / 64 or 1.0
        multiple = _least_multiple(model, v, policy, given is None, base, 1.0)
        bound = min(bound, multiple * (base - bottom))
    return Certified(v, policy, bound * ROUND_UP)


def _least_multiple(
    model: Choices, v: Floats, policy: Ints, greedy: bool, base: float, slope: float
) -> float:
    """The least c that puts the true values within c·w of v, for w = base - slope·v, or inf.

    Each choice may gain at most c times the fall in w that it brings, and the policy's own may
    lose no more. A `greedy` policy is written on the way.
    """
    leasts, mosts = zip(*on_cores(_multiples, model, v, policy, greedy, (base, slope)), strict=True)
    return max(leasts) if max(leasts) * ROUND_UP <= min(mosts) else math.inf


@compiled()
def _multiples(
    model: Choices,
    v: Floats,
    policy: Ints,
    greedy: bool,
    weight: tuple[float, float],
    first: int,
    end: int,
) -> tuple[float, float]:
    (base, slope), least, most = weight, 0.0, math.inf
    for s in range(u64(first), u64(end)):
        best, best_error, best_fall, pick = -math.inf, 0.0, 0.0, u64(model.firsts[s])
        for choice in range(pick, u64(model.firsts[s + u64(1)])):
            change, size, leak, unit = _drift(model, choice, v, v[s])
            gain = model.rewards[choice] + change
            error = unit * (abs(model.stakes[choice]) + size) + TINY
            fall = base * leak * (1.0 - unit) + slope * (change - unit * size - TINY)
            if fall > 0.0:
                if gain + error > least * fall:
                    least = (gain + error) / fall
            elif gain + error < 0.0:
                most = min(most, abs((gain + error) / fall))
            else:
                most = -1.0
            if gain > best and (greedy or choice == policy[s]):
                best, best_error, best_fall, pick = gain, error, fall, choice
        policy[s] = pick
        least = max(least, (best_error - best) / best_fall) if best_fall > 0.0 else math.inf
    return least, most


@kernel
def _drift(
    model: Choices, choice: int, v: Floats, here: float
) -> tuple[float, float, float, float]:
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
