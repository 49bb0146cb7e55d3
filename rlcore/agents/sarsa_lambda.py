"""SARSA(λ) with replacing traces (Singh and Sutton, 1996; Sutton and Barto, section 12.7)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame
from rlcore.agents.hooks import awaited_state, learn, promised_action
from rlcore.agents.pile import Pile
from rlcore.agents.promise import keep_promise, next_action, no_promise
from rlcore.agents.table import Table, row
from rlcore.agents.traces import TraceLearner, trace_update
from rlcore.agents.trail import end_of_trail
from rlcore.arrays import Array
from rlcore.policies import entry
from rlcore.random.draws import Bits
from rlcore.transition import Step


class SarsaLambdaMemory(NamedTuple):
    table: Table
    trail: Pile
    trace_decay: float
    promise: Array


@attrs.frozen
class SarsaLambda(TraceLearner):
    """Each pair moves by αz times the error r + γ Q(s′, a′) - Q(s, a), where z is its trace.

    a′ is chosen and then taken as in `Sarsa`, which this is at `trace_decay=0`, bit for bit.

    >>> import rlcore as rl
    >>> state = rl.init(SarsaLambda(alpha=1, trace_decay=0.5), rl.Spec(3, 1, gamma=1), rl.key(0))
    >>> for t in rl.Transition(0, 0, 0.0, 1), rl.Transition(1, 0, 4.0, 2):
    ...     state = rl.update(state, t, rl.key(1))
    >>> state.v.tolist()
    [2.0, 4.0, 0.0]
    """

    def memory(self, frame: Frame) -> SarsaLambdaMemory:
        table, trail = self.table(frame), self.trail(frame)
        return SarsaLambdaMemory(table, trail, self.trace_decay, no_promise())


promised_action.register(SarsaLambdaMemory)(keep_promise)
awaited_state.register(SarsaLambdaMemory)(end_of_trail)


@learn.register(SarsaLambdaMemory)
def sarsa_lambda(memory: SarsaLambdaMemory, t: Step, key: Bits) -> None:
    table = memory.table
    next_value = entry(row(table, t.next_state), next_action(table, memory.promise, t, key))
    trace_update(table, memory.trail, memory.trace_decay, t, next_value)
