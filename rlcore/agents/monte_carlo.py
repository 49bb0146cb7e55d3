"""On-policy first-visit Monte Carlo control (Sutton and Barto, section 5.4)."""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from rlcore.agents.base import Frame, Learner
from rlcore.agents.hooks import ANY_STATE, awaited_state, learn
from rlcore.agents.pile import Pile, cut, empty_pile, push, record, size
from rlcore.agents.table import Table, count_visit, move_toward, progress_at, row
from rlcore.arrays import Bools
from rlcore.checks import setting
from rlcore.jit import i64, kernel
from rlcore.policies import expectation
from rlcore.random.draws import Bits
from rlcore.schedules import ByVisits, Rate, as_rate
from rlcore.transition import Step

# The steps from one first visit up to the next, folded into one. So an episode of any length
# takes no more room than the table.
LEG = record(reward=float, discount=float, state=np.uint32, action=np.uint32, next_state=np.uint32)


class MonteCarloMemory(NamedTuple):
    table: Table
    legs: Pile
    visited: Bools  # (states, actions), in this episode.


@attrs.frozen(kw_only=True)
class MonteCarlo(Learner):
    """At an episode's end, Q(s, a) moves towards the return that followed its first visit.

    Unless given `alpha`, Q is the mean of those returns. The tail of a truncated episode is valued
    at Σ π(a′ | s′) Q(s′, a′) under the behavior. Each transition must follow from the last.
    """

    alpha: Rate | None = setting(as_rate, default=None)  # type: ignore[assignment]

    def memory(self, frame: Frame) -> MonteCarloMemory:
        table = self.table(frame, alpha=ByVisits() if self.alpha is None else self.alpha)
        visited = np.zeros((frame.n_states, frame.n_actions), np.bool_)
        return MonteCarloMemory(table, empty_pile(LEG, visited.size), visited)

    def check_memory(self, memory: MonteCarloMemory) -> None:
        legs = memory.legs.items[: size(memory.legs)]
        listed = np.zeros_like(memory.visited)
        listed[legs["state"], legs["action"]] = True
        if listed.sum() != len(legs) or (listed != memory.visited).any():
            raise ValueError("the episode in progress does not match its visits")


@awaited_state.register(MonteCarloMemory)
def _where_the_episode_stands(memory: MonteCarloMemory) -> int:
    legs = memory.legs
    return i64(legs.items[size(legs) - 1]["next_state"]) if size(legs) else ANY_STATE


@learn.register(MonteCarloMemory)
def monte_carlo(memory: MonteCarloMemory, t: Step, key: Bits) -> None:
    table = memory.table
    _note(memory, t)
    if t.terminated:
        _learn_returns(memory, 0.0)
    elif t.truncated:
        values, progress = row(table, t.next_state), progress_at(table, t.next_state)
        _learn_returns(memory, expectation(table.behavior, values, values, progress))


@kernel
def _note(memory: MonteCarloMemory, t: Step) -> None:
    if not memory.visited[t.state, t.action]:
        memory.visited[t.state, t.action] = True
        leg = push(memory.legs)
        leg["state"], leg["action"], leg["reward"], leg["discount"] = t.state, t.action, 0.0, 1.0
    leg = memory.legs.items[size(memory.legs) - 1]
    leg["reward"] += leg["discount"] * t.reward
    # A discount that went on shrinking would stick at a subnormal number, where arithmetic is slow.
    leg["discount"] = leg["discount"] * memory.table.gamma if leg["discount"] > 1e-290 else 0.0
    leg["next_state"] = t.next_state


@kernel
def _learn_returns(memory: MonteCarloMemory, tail: float) -> None:
    return_ = tail
    for i in range(size(memory.legs) - 1, -1, -1):
        leg = memory.legs.items[i]
        state, action = i64(leg["state"]), i64(leg["action"])
        return_ = leg["reward"] + leg["discount"] * return_
        move_toward(memory.table, state, action, return_)
        count_visit(memory.table, state, action)
        memory.visited[state, action] = False
    cut(memory.legs, 0)
