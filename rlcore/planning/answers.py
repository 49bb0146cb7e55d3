"""Between a caller and the methods: the tolerance on the way in, the `Solution` on the way out."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, Ints, read_only
from rlcore.mdp import MDP
from rlcore.planning.backup import choice_values
from rlcore.planning.choices import Choices
from rlcore.planning.quick_certificate import Certified
from rlcore.planning.reduction import Reduction
from rlcore.planning.solution import Solution

DEFAULT_TOLERANCE = 1e-6

# Overflow on the way is no fault: it ends in a bound of inf, which is refused.
quietly = np.errstate(all="ignore")


def checked_tolerance(tolerance: Any) -> float | None:
    return None if tolerance is None else checks.positive("tolerance", tolerance)


def goal_for(mdp: MDP, tolerance: float | None) -> float:
    """The bound to aim for. By default it shrinks with small rewards, lest any policy pass."""
    if tolerance is not None:
        return tolerance
    largest = max(mdp.expected_rewards.max(), -mdp.expected_rewards.min())
    return DEFAULT_TOLERANCE * (min(1.0, 10 * float(largest)) or 1.0)


def require_bound(
    mdp: MDP, v: Floats, bound: float, tolerance: float | None, hint: str = ""
) -> None:
    """Raise unless the bound is finite, and within the tolerance if one was asked for."""
    if bound < math.inf and (tolerance is None or bound <= tolerance):
        return
    s = int(abs(np.where(v == -np.inf, 0.0, v)).argmax())
    largest = f"state {mdp.state_labels[s]!r} is worth about {v[s]:.3g}"
    if bound < math.inf:
        raise ValueError(
            f"float64 cannot certify a tolerance of {tolerance:g} here, where {largest}: "
            f"the least bound found is {bound:.3g}{hint}"
        )
    raise ValueError(
        "float64 cannot certify any bound here: the values overflow, or an episode can last "
        f"too long (about 1e15 steps) for rounding to be told from reward{hint}"
    )


def answer(
    task: Reduction, found: Certified, iterations: int, tolerance: float | None, hint: str = ""
) -> Solution:
    """The solution of the whole problem from that of its reduction, if the bound will do."""
    mdp, (v, policy) = task.mdp, task.lift(found.v, found.policy)
    require_bound(mdp, v, found.bound, tolerance, hint)
    q = q_table(mdp, task.full, v)
    return Solution(v, q, actions(mdp, policy), found.bound, iterations, mdp.start)


def q_table(mdp: MDP, full: Choices, v: Floats | None) -> Floats:
    """The backups of `v` as (S, A), or with None the zeros from before any backup."""
    q = np.where(full.legal, 0.0, -np.inf) if v is None else choice_values(full, v)
    q.reshape(-1, mdp.n_actions)[_terminal(mdp)] = 0.0
    return read_only(q).reshape(-1, mdp.n_actions)


def actions(mdp: MDP, policy: Ints) -> Ints:
    """Actions from choices, with states along the last axis. It takes over an int64 array."""
    chosen = np.asarray(policy, np.int64)
    chosen -= np.arange(0, mdp.n_states * mdp.n_actions, mdp.n_actions)
    chosen[..., _terminal(mdp)] = -1
    return chosen


def _terminal(mdp: MDP) -> Ints:
    bounds = mdp.entries.offsets[:: mdp.n_actions]
    return np.flatnonzero(bounds[1:] == bounds[:-1])
