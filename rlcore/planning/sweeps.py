"""Value iteration's loop, which knows when it has stalled and when it is too slow."""

from __future__ import annotations

import math

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.backup import CHUNK, sweep
from rlcore.planning.choices import Choices
from rlcore.planning.routes import route_to

HINT = "; rl.solve does not depend on sweeps alone"
FREE_WORK = 2**28  # Outcomes that value iteration may visit before its pace is judged.
MOST_WORK = 2**33  # Past this and MOST_SWEEPS, it would take too long.
MOST_SWEEPS = 10**5


class Sweeps:
    """Synchronous sweeps from zeros."""

    def __init__(self, model: Choices) -> None:
        self.model, self.count, self.change = model, 0, math.inf
        self.v, self.before = np.zeros(model.n_states), np.zeros(model.n_states)
        self.policy = model.best(model.legal.astype(np.float64))

    def advance(self, limit: int, threshold: float) -> None:
        """Sweep until the count reaches the limit, or no value changes by more than this."""
        while self.count < limit and self.change > threshold:
            most = min(limit - self.count, CHUNK // self.model.size + 1)
            made, self.change = _repeat(
                self.model, self.v, self.before, self.policy, most, threshold
            )
            self.count += made

    def settle(self, threshold: float) -> bool:
        """Sweep down to the threshold. False means that rounding leaves nothing more to gain."""
        while self.change > threshold:
            count, change = self.count, self.change
            self.advance(2 * count + 16, threshold)
            noise = EPSILON * abs(self.v).max() * min(self.count, 1e6)  # That a cycle can keep up.
            if not noise < math.inf or change <= self.change <= noise:
                return False
            if self.change > threshold:
                self._judge_pace(math.log(change / self.change) / (self.count - count), threshold)
        return self.change > 0

    def _judge_pace(self, pace: float, threshold: float) -> None:
        """Raise if changes that shrink at this rate would take too long to reach the threshold."""
        size = self.model.size
        if self.count * size < FREE_WORK:
            return
        floor = max(threshold, EPSILON * abs(self.v).max())
        if math.log(self.change / floor) <= pace * max(MOST_SWEEPS, MOST_WORK / size):
            return
        # Changes need not shrink at all until news of the endings has reached every state.
        route = route_to(self.model, self.model.ends, self.model.legal)
        if self.count > 4 * int(route.depths[route.order].max(initial=0)) + 100:
            raise ValueError(
                f"after {self.count:,} sweeps, values still change by {self.change:.3g} and are "
                f"settling too slowly to be certified{HINT}"
            )


@compiled()
def _repeat(
    model: Choices, v: Floats, before: Floats, policy: Ints, most: int, threshold: float
) -> tuple[int, float]:
    made, change = 0, math.inf
    while made < most and change > threshold:
        for s in range(len(v)):
            before[s] = v[s]
        least, greatest = sweep(model, before, v, policy, True, 0, len(v))
        made, change = made + 1, max(-least, greatest)
    return made, change
