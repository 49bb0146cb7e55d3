"""Double Expected SARSA (Sutton and Barto, exercise 6.13)."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from rlcore.agents.base import Frame
from rlcore.agents.expected_sarsa import TargetLearner
from rlcore.agents.hooks import learn
from rlcore.agents.table import Table, progress_at, row, td_update
from rlcore.policies import expectation
from rlcore.random.draws import Bits, below
from rlcore.transition import Step


class DoubleExpectedSarsaMemory(NamedTuple):
    table: Table
    target: Any


@attrs.frozen(kw_only=True)
class DoubleExpectedSarsa(TargetLearner):
    """A fair coin picks table A, and A(s, a) moves towards r + γ Σ π_A(a′ | s′) B(s′, a′).

    π_A is the `target` policy on A. The agent acts on the mean of the two tables.
    """

    n_tables = 2

    def memory(self, frame: Frame) -> DoubleExpectedSarsaMemory:
        return DoubleExpectedSarsaMemory(*self.table_and_target(frame))


@learn.register(DoubleExpectedSarsaMemory)
def double_expected_sarsa(memory: DoubleExpectedSarsaMemory, t: Step, key: Bits) -> None:
    table, coin = memory.table, below(key, 2)
    chooser, judge = row(table, t.next_state, coin), row(table, t.next_state, 1 - coin)
    next_value = expectation(memory.target, chooser, judge, progress_at(table, t.next_state))
    td_update(table, t, next_value, coin)
