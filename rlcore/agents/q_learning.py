"""Q-learning (Watkins, 1989; Sutton and Barto, section 6.5)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame, OneStepLearner
from rlcore.agents.hooks import learn
from rlcore.agents.table import Table, row, td_update
from rlcore.policies import maximum
from rlcore.random.draws import Bits
from rlcore.transition import Step


class QMemory(NamedTuple):
    table: Table


@attrs.frozen(kw_only=True)
class QLearning(OneStepLearner):
    """Q(s, a) moves towards r + γ max Q(s′, ·).

    >>> import rlcore as rl
    >>> state = rl.init(QLearning(alpha=0.5, initial_q=2), rl.Spec(2, 1, gamma=0.5), rl.key(0))
    >>> rl.update(state, rl.Transition(0, 0, 3.0, 1), rl.key(1)).q.tolist()
    [[3.0], [2.0]]
    """

    command = "q"

    def memory(self, frame: Frame) -> QMemory:
        return QMemory(self.table(frame))


@learn.register(QMemory)
def q_learning(memory: QMemory, t: Step, key: Bits) -> None:
    td_update(memory.table, t, maximum(row(memory.table, t.next_state)))
