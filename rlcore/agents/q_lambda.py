"""Watkins's Q(λ) with replacing traces (Watkins, 1989; Sutton and Barto, section 12.10)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame
from rlcore.agents.hooks import awaited_state, learn
from rlcore.agents.pile import Pile, cut
from rlcore.agents.table import Table, row
from rlcore.agents.traces import TraceLearner, trace_update
from rlcore.agents.trail import end_of_trail
from rlcore.policies import entry, maximum
from rlcore.random.draws import Bits
from rlcore.transition import Step


class QLambdaMemory(NamedTuple):
    table: Table
    trail: Pile
    trace_decay: float


@attrs.frozen
class QLambda(TraceLearner):
    """Each pair moves by αz times the error r + γ max Q(s′, ·) - Q(s, a), where z is its trace.

    An action that is not among the best when it is taken ends all earlier traces. It is chosen
    after the last update, as in `QLearning`, which this is at `trace_decay=0`, bit for bit.
    """

    def memory(self, frame: Frame) -> QLambdaMemory:
        return QLambdaMemory(self.table(frame), self.trail(frame), self.trace_decay)


awaited_state.register(QLambdaMemory)(end_of_trail)


@learn.register(QLambdaMemory)
def q_lambda(memory: QLambdaMemory, t: Step, key: Bits) -> None:
    table = memory.table
    values = row(table, t.state)
    if entry(values, t.action) < maximum(values):
        cut(memory.trail, 0)
    trace_update(table, memory.trail, memory.trace_decay, t, maximum(row(table, t.next_state)))
