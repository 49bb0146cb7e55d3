"""n-step tree backup (Precup, Sutton and Singh, 2000; Sutton and Barto, section 7.5)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame
from rlcore.agents.hooks import awaited_state, learn
from rlcore.agents.n_step import NStepLearner, update_is_due, update_oldest
from rlcore.agents.pile import Pile, size
from rlcore.agents.table import Table, row
from rlcore.agents.trail import end_of_trail, extend, step_at
from rlcore.arrays import Row
from rlcore.jit import kernel
from rlcore.policies import entry, maximum
from rlcore.policies.rows import count_from
from rlcore.random.draws import Bits
from rlcore.targets import td_target, toward
from rlcore.transition import Step


class TreeBackupMemory(NamedTuple):
    table: Table
    trail: Pile


@attrs.frozen
class TreeBackup(NStepLearner):
    """Q(s, a) moves towards G = r + γ Σ π(b | s′) Q(s′, b), n steps deep.

    At each depth but the last, the next step's G stands in for the Q of the action taken. π is
    greedy, with ties shared. At n = 1 this is `QLearning`, bit for bit. An episode's end makes
    the updates that are still waiting, oldest first.
    """

    def memory(self, frame: Frame) -> TreeBackupMemory:
        return TreeBackupMemory(self.table(frame), self.trail())


awaited_state.register(TreeBackupMemory)(end_of_trail)


@learn.register(TreeBackupMemory)
def tree_backup(memory: TreeBackupMemory, t: Step, key: Bits) -> None:
    table, trail = memory.table, memory.trail
    extend(trail, t)["reward"] = t.reward
    while update_is_due(trail, t):
        return_ = td_target(t.reward, t.terminated, table.gamma, maximum(row(table, t.next_state)))
        for k in range(size(trail) - 1, 0, -1):
            step = step_at(trail, k)
            value = _greedy_value(row(table, step["state"]), step["action"], return_)
            return_ = step_at(trail, k - 1)["reward"] + table.gamma * value
        update_oldest(table, trail, return_)


@kernel
def _greedy_value(values: Row, taken: int, return_: float) -> float:
    """Σ π(b) values[b], with `return_` for the action taken. All that π may choose are equal."""
    best = maximum(values)
    if entry(values, taken) < best:
        return best
    ties = count_from(values, best)
    return return_ if ties == 1 else toward(best, return_, 1.0 / ties)
