"""Modified policy iteration for problems that never end (Puterman, 1994, sections 6.5 and 6.6).

Where states mix quickly, the error soon becomes one constant, which can be added in one step.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.backup import sweep
from rlcore.planning.choices import Choices
from rlcore.planning.cores import Cores
from rlcore.planning.following import Chain, adopt, empty_chain, follow


def extrapolated_estimates(model: Choices, goal: float) -> Iterator[tuple[Floats, int]]:
    """Values with the rounds so far, if the spread of their changes keeps shrinking quickly."""
    n, gamma = model.n_states, model.gamma
    v, spare, policy, chain = np.zeros(n), np.empty(n), np.empty(n, np.uint32), empty_chain(model)
    enough, allowed = 2 * goal * (1 - gamma), np.inf
    improve = _improve.specialize(model, spare, v, policy, chain, 0, n)
    follow = _follow.specialize(chain, v, spare, 0, n)
    with Cores(model) as cores:
        for rounds in range(1, 100):
            v, spare = spare, v
            shares = cores.run(improve, model, spare, v, policy, chain)
            lows, highs, changes = zip(*shares, strict=True)
            spread = max(highs) - min(lows)
            if not spread < allowed:
                return
            allowed = min(0.8 * allowed, 8 * spread)
            enough = max(enough, 16 * EPSILON * abs(v).max())
            # A policy is worth evaluating closely only once little of it changes.
            aim = max(enough, spread * min(0.5, 4 * sum(changes) / n))
            for _ in range(12):
                for _ in range(3):
                    v, spare = spare, v
                    cores.run(follow, chain, spare, v)
                spare -= v
                least, greatest = -spare.max(), -spare.min()
                if greatest - least <= aim:
                    break
            if greatest - least <= enough:
                yield v + gamma / (1 - gamma) * (least + greatest) / 2, rounds


@compiled()
def _improve(
    model: Choices, v: Floats, new: Floats, policy: Ints, chain: Chain, first: int, end: int
) -> tuple[float, float, int]:
    least, greatest = sweep(model, v, new, policy, False, first, end)
    return least, greatest, adopt(model, policy, chain, first, end)


_follow = compiled()(follow)
