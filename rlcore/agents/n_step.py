"""What n-step methods share: a step waits on the trail until n rewards have followed it."""

from __future__ import annotations

from typing import Any

import attrs

from rlcore import checks
from rlcore.agents.base import Learner
from rlcore.agents.pile import Pile, size
from rlcore.agents.table import Table, count_visit, move_toward
from rlcore.agents.trail import check_trail, empty_trail, forget_oldest, step_at
from rlcore.checks import setting
from rlcore.jit import i64, kernel
from rlcore.mdp import Spec
from rlcore.transition import Step


@attrs.frozen
class NStepLearner(Learner):
    """A learner whose returns span `n` steps, or as many as the episode has left.

    An update takes time in proportion to that span. Each transition must follow from the last.
    """

    n: int = setting(checks.integer, 1, default=4)

    def trail(self) -> Pile:
        return empty_trail(self.n, reward=float)

    def updates_per_step(self, spec: Spec) -> int:
        return self.n

    def check_memory(self, memory: Any) -> None:
        check_trail(memory.table, memory.trail)


@kernel
def update_is_due(trail: Pile, t: Step) -> bool:
    """Whether n steps are waiting, or at the episode's end any."""
    return size(trail) >= (1 if t.terminated or t.truncated else trail.limit)


@kernel
def update_oldest(table: Table, trail: Pile, return_: float) -> None:
    """Move the oldest step's entry towards its return, and forget the step."""
    oldest = step_at(trail, 0)
    state, action = i64(oldest["state"]), i64(oldest["action"])
    move_toward(table, state, action, return_)
    count_visit(table, state, action)
    forget_oldest(trail, 1)
