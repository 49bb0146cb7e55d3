"""Prove a bound for any values, by adding up their residuals along the worst path.

Nothing here trusts the method that found the values. docs/bounds.md gives the proofs.
"""

from __future__ import annotations

import math

import numpy as np

from rlcore.arrays import Floats, Ints, read_only
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.choices import Choices
from rlcore.planning.howard import improve
from rlcore.planning.precise import Values
from rlcore.planning.quick_certificate import ROUND_UP, Certified
from rlcore.planning.residuals import TINY, residuals, rounding


def certify(model: Choices, values: Values, policy: Ints, goal: float) -> Certified:
    """Certify `values.high` and a policy that is sure to end, as tightly as the goal needs."""
    v, (gains, errors) = values.high, residuals(model, values)
    if not (np.isfinite(errors).all() and np.isfinite(v).all()):
        return Certified(v, policy, math.inf)
    above, below = gains + errors, np.where(model.marks(policy), errors - gains, -np.inf)
    either, dropped = np.maximum(above, below), EPSILON / 2 * abs(v).max()
    goal = max(goal / ROUND_UP - dropped, dropped)
    bound = either.max() / (1 - model.gamma) if model.gamma < 1 else math.inf
    if bound > goal:
        bound = min(bound, _most(model, either, policy))
    if bound > goal:
        under = _most(model, below, policy)
        if under < bound:
            bound = min(bound, max(under, _most_under_ceiling(model, v, above, policy, goal)))
    return Certified(v, policy, float((bound + dropped) * ROUND_UP))


def _most(model: Choices, rewards: Floats, policy: Ints) -> float:
    """A proven upper bound on what any state can collect of these rewards.

    The best values for slightly higher rewards exceed their own backup, which is checked.
    """
    exact = model.paying(rewards)
    margin = 1e-13 * max(rewards.max(), abs(rewards[policy]).max()) + 8 * TINY
    for _ in range(4):
        values, policy, _, _ = improve(model.paying(rewards + margin), policy)
        excess = np.add(*residuals(exact, values)).max()
        if excess < 0:
            return max(0.0, float(values.high.max()))
        if not np.isfinite(excess):
            break
        margin = 8 * (margin + excess)
    return math.inf


def _most_under_ceiling(
    model: Choices, v: Floats, rewards: Floats, policy: Ints, goal: float
) -> float:
    """`_most` for residuals, where a path ends at a state that is worth as much as any can be.

    Where success is sure, all actions tie, and the slowest may take too long to add anything up.
    """
    room = _ceiling(model) * (1 + 8 * EPSILON) - v
    topped = room <= np.maximum(goal / 2, 4 * rounding(model.widest) * v)
    leaves = topped[model.owners].repeat(np.diff(model.offsets))
    ending = read_only(model.terminated | leaves | topped[model.next_states])
    rest = _most(model._replace(terminated=ending), rewards, policy)
    return rest + float(room[topped].max(initial=0.0))


def _ceiling(model: Choices) -> float:
    """The most that a choice pays for its chance of ending, which no value can exceed."""
    zeros, ones = Values.of(np.zeros(model.n_states)), Values.of(np.ones(model.n_states))
    pays = np.add(*residuals(model, zeros))
    leaks = -np.add(*residuals(model.paying(np.zeros(len(pays))), ones))
    paid = (pays > 0) & (model.stakes != 0)
    return float((pays[paid] / np.maximum(leaks[paid], 0.0)).max(initial=0.0))
