"""The states in which episodes begin."""

from __future__ import annotations

import numpy as np

from rlcore.arrays import Floats


def required_start(start: Floats | None) -> Floats:
    if start is None:
        raise ValueError("this problem has no start state: pass start= when you build it")
    return start


def mean_over_starts(start: Floats | None, v: Floats) -> float:
    """The mean value of the state in which an episode begins."""
    start = required_start(start)
    possible = np.flatnonzero(start)  # 0 times a dead end's -inf is NaN.
    return float((start[possible] * v[possible]).sum())
