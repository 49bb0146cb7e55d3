"""n-step SARSA (Sutton and Barto, section 7.2)."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents.base import Frame
from rlcore.agents.hooks import awaited_state, learn, promised_action
from rlcore.agents.n_step import NStepLearner, update_is_due, update_oldest
from rlcore.agents.pile import Pile, size
from rlcore.agents.promise import keep_promise, next_action, no_promise
from rlcore.agents.table import Table, row
from rlcore.agents.trail import end_of_trail, extend, step_at
from rlcore.arrays import Array
from rlcore.policies import entry
from rlcore.random.draws import Bits
from rlcore.targets import td_target
from rlcore.transition import Step


class NStepSarsaMemory(NamedTuple):
    table: Table
    trail: Pile
    promise: Array


@attrs.frozen
class NStepSarsa(NStepLearner):
    """Q(s₀, a₀) moves towards r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ Q(sₙ, aₙ).

    aₙ is chosen and then taken as in `Sarsa`, which this is at n = 1, bit for bit. An episode's
    end makes the updates that are still waiting, oldest first.

    >>> import rlcore as rl
    >>> state = rl.init(NStepSarsa(n=2, alpha=1, initial_q=8), rl.Spec(3, 1, gamma=0.5), rl.key(0))
    >>> for t in rl.Transition(0, 0, 1.0, 1), rl.Transition(1, 0, 4.0, 2):
    ...     state = rl.update(state, t, rl.key(1))
    >>> state.v.tolist()
    [5.0, 8.0, 8.0]
    """

    def memory(self, frame: Frame) -> NStepSarsaMemory:
        return NStepSarsaMemory(self.table(frame), self.trail(), no_promise())


promised_action.register(NStepSarsaMemory)(keep_promise)
awaited_state.register(NStepSarsaMemory)(end_of_trail)


@learn.register(NStepSarsaMemory)
def n_step_sarsa(memory: NStepSarsaMemory, t: Step, key: Bits) -> None:
    table, trail = memory.table, memory.trail
    action = next_action(table, memory.promise, t, key)
    extend(trail, t)["reward"] = t.reward
    while update_is_due(trail, t):
        next_value = entry(row(table, t.next_state), action)
        return_ = td_target(t.reward, t.terminated, table.gamma, next_value)
        for k in range(size(trail) - 2, -1, -1):
            return_ = step_at(trail, k)["reward"] + table.gamma * return_
        update_oldest(table, trail, return_)
