"""What a planner returns."""

from __future__ import annotations

import attrs

from rlcore.arrays import Array, Floats, Frozen, read_only
from rlcore.encoding import digest
from rlcore.mdp.starts import mean_over_starts


@attrs.frozen(repr=False)
class Solution(Frozen):
    """Values that are within `error_bound` of the true ones, and a policy that earns them.

    `v` is (S,), and `q` is (S, A) with -inf for an illegal action. A terminal state has the value
    0, a row of zeros in `q`, and the action -1. `iterations` counts the method's own sweeps or
    rounds, and `start` is the problem's.
    """

    v: Floats = attrs.field(converter=read_only, eq=digest)
    q: Floats = attrs.field(converter=read_only, eq=digest)
    policy: Array = attrs.field(converter=read_only, eq=digest)
    error_bound: float
    iterations: int
    start: Floats | None = attrs.field(converter=read_only, eq=digest)

    @property
    def start_value(self) -> float:
        """The mean value of the state in which an episode begins."""
        return mean_over_starts(self.start, self.v)

    def __repr__(self) -> str:
        start = "" if self.start is None else f"start_value={self.start_value:.7g}, "
        return (
            f"Solution({len(self.v):,} states, {start}error_bound={self.error_bound:.2g}, "
            f"iterations={self.iterations})"
        )
