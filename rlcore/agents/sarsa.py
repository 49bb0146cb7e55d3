"""SARSA (Rummery and Niranjan, 1994; Sutton and Barto, section 6.4)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame, OneStepLearner
from rlcore.agents.hooks import learn, promised_action
from rlcore.agents.promise import keep_promise, next_action, no_promise
from rlcore.agents.table import Table, row, td_update
from rlcore.arrays import Array
from rlcore.policies import entry
from rlcore.random.draws import Bits
from rlcore.transition import Step


class SarsaMemory(NamedTuple):
    table: Table
    promise: Array


@attrs.frozen(kw_only=True)
class Sarsa(OneStepLearner):
    """Q(s, a) moves towards r + γ Q(s′, a′), where a′ is the action that it then takes.

    a′ is the transition's `next_action` if there is one, and otherwise drawn from the behavior.
    After a real step that is not done, `act` returns a′ in s′.
    """

    def memory(self, frame: Frame) -> SarsaMemory:
        return SarsaMemory(self.table(frame), no_promise())


promised_action.register(SarsaMemory)(keep_promise)


@learn.register(SarsaMemory)
def sarsa(memory: SarsaMemory, t: Step, key: Bits) -> None:
    action = next_action(memory.table, memory.promise, t, key)
    td_update(memory.table, t, entry(row(memory.table, t.next_state), action))
