"""Backward induction, for a fixed number of steps to go."""

from __future__ import annotations

import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled
from rlcore.mdp import MDP
from rlcore.mdp.spec import MAX_PAIRS
from rlcore.planning.answers import actions, q_table, require_bound
from rlcore.planning.backup import CHUNK, sweep
from rlcore.planning.choices import Choices, choices_of
from rlcore.planning.quick_certificate import ROUND_UP
from rlcore.planning.residuals import TINY, rounding
from rlcore.planning.solution import Solution


def backward_induction(mdp: MDP, horizon: int, tolerance: float | None) -> Solution:
    """The values are exact but for rounding, which each step discounts and adds to."""
    horizon, n = checks.integer("horizon", horizon), mdp.n_states
    if horizon * n > MAX_PAIRS:
        raise ValueError(
            f"a policy for a horizon of {horizon:,} and {n:,} states is past the limit of "
            f"{MAX_PAIRS:,} actions"
        )
    model, v, before = choices_of(mdp), np.zeros(n), np.zeros(n)
    policy, sizes, stride = np.empty((horizon, n), np.int64), 0.0, CHUNK // model.size + 1
    stake = float(abs(model.stakes).max())
    for end in range(horizon, 0, -stride):
        sizes = _induct(model, v, before, policy[max(0, end - stride) : end], stake, sizes)
    bound = rounding(model.widest) * sizes * ROUND_UP + horizon * TINY
    require_bound(mdp, v, bound, tolerance)
    q = q_table(mdp, model, before if horizon else None)
    return Solution(v, q, actions(mdp, policy), bound, horizon, mdp.start)


@compiled()
def _induct(
    model: Choices, v: Floats, before: Floats, policy: Ints, stake: float, sizes: float
) -> float:
    """Fill the policy from its last row, and add up the sizes of the sums that were rounded."""
    for row in range(len(policy) - 1, -1, -1):
        largest = 0.0
        for s in range(len(v)):
            before[s], largest = v[s], max(largest, abs(v[s]))
        sweep(model, before, v, policy[row], True, 0, len(v))
        sizes = stake + model.gamma * (largest + sizes)
    return sizes
