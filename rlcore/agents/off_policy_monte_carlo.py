"""Off-policy every-visit Monte Carlo control (Sutton and Barto, section 5.7)."""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from rlcore.agents.base import Frame, Learner
from rlcore.agents.hooks import awaited_state, learn
from rlcore.agents.pile import Pile, cut, size
from rlcore.agents.table import Table, count_visit, progress_at, row, step_size
from rlcore.agents.trail import (
    check_trail,
    empty_trail,
    end_of_trail,
    extend,
    forget_oldest,
    step_at,
)
from rlcore.arrays import Floats, Row
from rlcore.checks import LARGEST, setting
from rlcore.jit import i64, kernel, u64
from rlcore.policies import ILLEGAL, distribution, entry, maximum, probability
from rlcore.policies.rows import count_from
from rlcore.random.draws import Bits
from rlcore.schedules import ByVisits, Rate, as_rate
from rlcore.targets import toward
from rlcore.transition import Step

LONGEST_TRAIL = 2**16  # Then the older half goes, so an endless episode takes bounded room.
MARGIN = 2.0**-20  # How far an action without a return is put below the best, as a share.
SAMPLE_MEAN = ByVisits()


class OffPolicyMonteCarloMemory(NamedTuple):
    table: Table
    trail: Pile
    weights: Floats  # (states, actions): the mean W so far, which is the book's C over the visits.
    demotes_untried: bool


@attrs.frozen(kw_only=True)
class OffPolicyMonteCarlo(Learner):
    """Q(s, a) is the mean of its returns, each weighted by W = Π π / b over the steps after it.

    π is greedy with ties shared, and b is the behavior. So an episode is learned from its end back
    to its last action that is not greedy, for at least 32,768 steps. The tail of a truncated one
    is valued at max Q(s′, ·). Given a constant `alpha`, older returns fade by 1 - α a visit. Each
    transition must follow from the last.

    The book leaves Q arbitrary before its first return, but a hopeful guess would stay greedy and
    so block all learning before it. Unless `initial_q` is an array, such a guess is lowered to
    just under the state's best learned value.
    """

    alpha: Rate = setting(as_rate, default=SAMPLE_MEAN)

    def memory(self, frame: Frame) -> OffPolicyMonteCarloMemory:
        trail = empty_trail(LONGEST_TRAIL, reward=float, chance=float)
        weights = np.zeros((frame.n_states, frame.n_actions))
        guessed = isinstance(self.initial_q, float)
        return OffPolicyMonteCarloMemory(self.table(frame), trail, weights, guessed)

    def check_memory(self, memory: OffPolicyMonteCarloMemory) -> None:
        check_trail(memory.table, memory.trail)
        if not ((memory.weights >= 0) & (memory.weights <= 2 * LARGEST)).all():
            raise ValueError("the agent has an importance weight out of range")


awaited_state.register(OffPolicyMonteCarloMemory)(end_of_trail)


@learn.register(OffPolicyMonteCarloMemory)
def off_policy_monte_carlo(memory: OffPolicyMonteCarloMemory, t: Step, key: Bits) -> None:
    table, trail = memory.table, memory.trail
    values, step = row(table, t.state), extend(trail, t)
    behavior = distribution(table.behavior, values, progress_at(table, t.state))
    step["reward"], step["chance"] = t.reward, probability(behavior, entry(values, t.action))
    if t.terminated or t.truncated:
        _learn_returns(memory, 0.0 if t.terminated else maximum(row(table, t.next_state)))
        cut(trail, 0)
    elif size(trail) == trail.limit:
        forget_oldest(trail, trail.limit // 2)


@kernel
def _learn_returns(memory: OffPolicyMonteCarloMemory, tail: float) -> None:
    return_, weight = tail, 1.0
    for i in range(size(memory.trail) - 1, -1, -1):
        step = step_at(memory.trail, i)
        state, action = i64(step["state"]), i64(step["action"])
        return_ = step["reward"] + memory.table.gamma * return_
        _average_in(memory, state, action, return_, weight)
        values = row(memory.table, state)
        best = maximum(values)
        if entry(values, action) < best and memory.demotes_untried:
            _demote_untried(values, memory.weights[u64(state)])
            best = maximum(values)
        if entry(values, action) < best or step["chance"] <= 0.0:  # π / b is 0, or has no value.
            return
        odds = count_from(values, best) * step["chance"]  # b / π
        weight = weight / odds if weight < LARGEST * odds else LARGEST


@kernel
def _average_in(
    memory: OffPolicyMonteCarloMemory, state: int, action: int, return_: float, weight: float
) -> None:
    """With α = 1 / visits, this is C ← C + W and Q ← Q + (W / C)(G - Q)."""
    alpha, values = step_size(memory.table, state, action), row(memory.table, state)
    share = alpha * weight
    if share > 0.0:
        total = memory.weights[state, action] = (1.0 - alpha) * memory.weights[
            state, action
        ] + share
        values[action] = toward(values[action], return_, share / total)
        count_visit(memory.table, state, action)


@kernel
def _demote_untried(values: Row, weights: Floats) -> None:
    best = ILLEGAL
    for a in range(len(values)):
        best = max(best, values[a]) if weights[a] > 0.0 else best
    for a in range(len(values)):
        if values[a] > best > ILLEGAL:
            values[a] = best - MARGIN * max(1.0, abs(best))
