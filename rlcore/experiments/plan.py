"""What every run of a comparison is to do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Ints
from rlcore.checks import setting
from rlcore.training import Run
from rlcore.training.loop import Position

Measure = Callable[[Run], Any]

POINTS = 100  # The most times that a measure is recorded, unless `every` is given.


@attrs.frozen(kw_only=True)
class Plan:
    """The budget, and the marks at which a run is measured. Its unit is episodes if it has any."""

    episodes: int | None = setting(checks.integer, default=None)
    steps: int | None = setting(checks.integer, default=None)
    max_episode_steps: int | None = setting(checks.integer, 1, default=None)
    every: int | None = setting(checks.integer, 1, default=None)

    def __attrs_post_init__(self) -> None:
        if self.episodes is None and self.steps is None:
            raise ValueError("a comparison needs a budget: pass episodes= or steps=")

    @property
    def unit(self) -> str:
        return "step" if self.episodes is None else "episode"

    @property
    def total(self) -> int:
        return (self.steps if self.episodes is None else self.episodes) or 0

    @property
    def interval(self) -> int:
        return self.every or max(1, -(-self.total // POINTS))

    def reached(self, at: Position) -> int:
        return at.steps if self.episodes is None else at.episodes

    def is_over(self, at: Position) -> bool:
        return self.reached(at) == self.total or at.steps == self.steps

    def next_mark(self, at: Position) -> int:
        return min(self.total, (self.reached(at) // self.interval + 1) * self.interval)

    def marks(self, count: int) -> Ints:
        """The first so many. The last of all is the end of the budget."""
        return np.minimum(np.arange(1, count + 1) * self.interval, self.total)

    def budget_to(self, mark: int, at: Position) -> dict[str, Any]:
        """The arguments of `advance` that lead from a position to a mark."""
        steps = None if self.steps is None else self.steps - at.steps
        return {"steps": steps} | {f"{self.unit}s": mark - self.reached(at)}
