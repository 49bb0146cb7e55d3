"""Double Q-learning (van Hasselt, 2010; Sutton and Barto, section 6.7)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame, OneStepLearner
from rlcore.agents.hooks import learn
from rlcore.agents.table import Table, row, td_update
from rlcore.random.draws import Bits, below
from rlcore.targets import double_q_value
from rlcore.transition import Step


class DoubleQMemory(NamedTuple):
    table: Table


@attrs.frozen(kw_only=True)
class DoubleQ(OneStepLearner):
    """A fair coin picks table A, and A(s, a) moves towards r + γ B(s′, argmax A(s′, ·)).

    The target takes the first argmax. The agent acts on the mean of the two tables.
    """

    n_tables = 2

    def memory(self, frame: Frame) -> DoubleQMemory:
        return DoubleQMemory(self.table(frame))


@learn.register(DoubleQMemory)
def double_q(memory: DoubleQMemory, t: Step, key: Bits) -> None:
    table, coin = memory.table, below(key, 2)
    chooser, judge = row(table, t.next_state, coin), row(table, t.next_state, 1 - coin)
    td_update(table, t, double_q_value(chooser, judge), coin)
