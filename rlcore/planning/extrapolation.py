"""Modified policy iteration for problems that never end (Puterman, 1994, sections 6.5 and 6.6).

Where states mix quickly, the error soon becomes one constant, which can be added in one step.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled, u64
from rlcore.planning.backup import backup, sweep
from rlcore.planning.choices import Choices


def extrapolated_estimates(model: Choices, goal: float) -> Iterator[tuple[Floats, int]]:
    """Values with the sweeps so far, if the spread of their changes keeps shrinking quickly."""
    n, gamma = model.n_states, model.gamma
    v, new, policy = np.zeros(n), np.empty(n), np.empty(n, np.uint32)
    allowed = np.inf
    for rounds in range(1, 100):
        least, greatest = _improve(model, v, new, policy)
        spread = greatest - least
        if spread <= goal * (1 - gamma):
            yield new + gamma / (1 - gamma) * (least + greatest) / 2, rounds
            return
        if not spread < allowed:
            return
        allowed = min(allowed / 2, 16 * spread)
        for _ in range(3):
            _follow(model, policy, new, v)
            _follow(model, policy, v, new)
        v, new = new, v


@compiled()
def _improve(model: Choices, v: Floats, new: Floats, policy: Ints) -> tuple[float, float]:
    return sweep(model, v, new, policy, 0, len(v))


@compiled()
def _follow(model: Choices, policy: Ints, v: Floats, new: Floats) -> None:
    for s in range(len(v)):
        new[s] = backup(model, u64(policy[s]), v)
