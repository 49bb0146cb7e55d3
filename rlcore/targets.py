"""The arithmetic of temporal-difference learning, as functions of numbers."""

from __future__ import annotations

from rlcore.arrays import Row
from rlcore.jit import kernel
from rlcore.policies import argmax, entry


@kernel
def toward(estimate: float, target: float, alpha: float) -> float:
    """Move an estimate a share α of the way to a target.

    >>> toward(1.0, 3.0, 0.25)
    1.5
    """
    return estimate + alpha * (target - estimate)


@kernel
def td_target(reward: float, terminated: bool, gamma: float, next_value: float) -> float:
    """r + γ·v′, or r alone after termination. Truncation does not stop the bootstrap.

    >>> td_target(1.0, False, 0.5, 4.0), td_target(1.0, True, 0.5, 4.0)
    (3.0, 1.0)
    """
    return reward if terminated else reward + gamma * next_value


@kernel
def double_q_value(chooser: Row, judge: Row) -> float:
    """Value the action that one table prefers by the other table (van Hasselt, 2010).

    >>> import numpy as np
    >>> float(double_q_value(np.array([1.0, 5.0, 2.0]), np.array([7.0, 3.0, 9.0])))
    3.0
    """
    return entry(judge, argmax(chooser))
