"""Expected SARSA (van Seijen and others, 2009; Sutton and Barto, section 6.6)."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from rlcore.agents.base import Frame, OneStepLearner
from rlcore.agents.hooks import learn
from rlcore.agents.table import Table, progress_at, row, td_update
from rlcore.checks import setting
from rlcore.policies import Policy, as_policy, expectation
from rlcore.random.draws import Bits
from rlcore.transition import Step


class ExpectedSarsaMemory(NamedTuple):
    table: Table
    target: Any


@attrs.frozen(kw_only=True)
class TargetLearner(OneStepLearner):
    """A learner that values a `target` policy, which by default is its behavior."""

    target: Policy | None = setting(as_policy, default=None)

    def table_and_target(self, frame: Frame) -> tuple[Table, Any]:
        target = (self.target or self.behavior).compile()
        return self.table(frame, target), target


@attrs.frozen(kw_only=True)
class ExpectedSarsa(TargetLearner):
    """Q(s, a) moves towards r + γ Σ π(a′ | s′) Q(s′, a′), where π is the `target` policy.

    With `target=Greedy()` it is Q-learning, bit for bit.
    """

    def memory(self, frame: Frame) -> ExpectedSarsaMemory:
        return ExpectedSarsaMemory(*self.table_and_target(frame))


@learn.register(ExpectedSarsaMemory)
def expected_sarsa(memory: ExpectedSarsaMemory, t: Step, key: Bits) -> None:
    table = memory.table
    values, progress = row(table, t.next_state), progress_at(table, t.next_state)
    td_update(table, t, expectation(memory.target, values, values, progress))
