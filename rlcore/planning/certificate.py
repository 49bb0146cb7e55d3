"""Prove how far values can be from the optimal ones, and from what a policy earns.

Nothing here trusts the method that found the values. docs/bounds.md gives the proofs.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled, u64
from rlcore.planning.choices import Choices
from rlcore.planning.cores import on_cores
from rlcore.planning.howard import improve
from rlcore.planning.residuals import TINY, Values, drift, residuals
from rlcore.planning.routes import made_to_end

ROUND_UP = 1 + 2**-40  # Covers the few operations that put a bound together.


class Certified(NamedTuple):
    """Both the optimal values and the policy's are within `bound` of `v`."""

    v: Floats
    policy: Ints
    bound: float


def certify_quickly(model: Choices, v: Floats, goal: float) -> Certified:
    """Certify `v` and its greedy policy in a sweep or two, if steps are discounted or costly."""
    policy, bound = np.empty(model.n_states, np.uint32), math.inf
    top, bottom = float(v.max()), float(v.min())
    if not math.isfinite(top - bottom):
        return Certified(v, model.best(model.rewards), bound)
    if model.gamma < 1:
        bound = _least_multiple(model, v, 1.0, 0.0, policy)
    if bound > goal:
        base = 2 * abs(top) + (top - bottom) / 64 or 1.0
        bound = min(bound, _least_multiple(model, v, base, 1.0, policy) * (base - bottom))
    return Certified(v, policy, bound * ROUND_UP)


def certify(model: Choices, values: Values, policy: Ints, goal: float) -> Certified:
    """Certify any values, by adding up their residuals along the worst path if need be."""
    policy = made_to_end(model, policy)
    gains, errors = residuals(model, values)
    above, below = gains + errors, np.where(model.marks(policy), errors - gains, -np.inf)
    if not (np.isfinite(errors).all() and np.isfinite(values.high).all()):
        return Certified(values.high, policy, math.inf)
    dropped = abs(values.low).max()
    bound = max(above.max(), below.max()) / (1 - model.gamma) if model.gamma < 1 else math.inf
    if not (bound + dropped) * ROUND_UP <= goal:
        bound = min(bound, max(_most(model, above, policy), _most(model, below, policy)))
    return Certified(values.high, policy, float((bound + dropped) * ROUND_UP))


def _most(model: Choices, rewards: Floats, policy: Ints) -> float:
    """A proven upper bound on what any state can collect of these rewards.

    The best values for slightly higher rewards exceed their own backup, which is checked.
    """
    exact = model.paying(rewards)
    margin = 1e-13 * max(rewards.max(), abs(rewards[policy]).max()) + 8 * TINY
    for _ in range(6):
        values, policy, _, _ = improve(model.paying(rewards + margin), policy)
        excess = np.add(*residuals(exact, values)).max()
        if excess < 0:
            return max(0.0, float(values.high.max()))
        if not np.isfinite(excess):
            break
        margin = 8 * (margin + excess)
    return math.inf


def _least_multiple(model: Choices, v: Floats, base: float, slope: float, policy: Ints) -> float:
    """The least c that puts the true values within c·w of v, for w = base - slope·v, or inf.

    Each choice may gain at most c times the fall in w that it brings, and the greedy choice,
    which is written to `policy`, may lose no more.
    """
    leasts, mosts = zip(*on_cores(_multiples, model, v, base, slope, policy), strict=True)
    return max(leasts) if max(leasts) * ROUND_UP <= min(mosts) else math.inf


@compiled()
def _multiples(
    model: Choices, v: Floats, base: float, slope: float, policy: Ints, first: int, end: int
) -> tuple[float, float]:
    least, most = 0.0, math.inf
    for s in range(u64(first), u64(end)):
        best, best_error, best_fall, pick = -math.inf, 0.0, 0.0, u64(model.firsts[s])
        for choice in range(pick, u64(model.firsts[s + u64(1)])):
            change, size, leak, unit = drift(model, choice, v, v[s])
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
            if gain > best:
                best, best_error, best_fall, pick = gain, error, fall, choice
        policy[s] = pick
        least = max(least, (best_error - best) / best_fall) if best_fall > 0.0 else math.inf
    return least, most
