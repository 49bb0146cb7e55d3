"""rlcore's own one-step rules, run as plain Python on one table and one transition."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import attrs
import numpy as np

from rlcore.agents.base import Frame, OneStepLearner
from rlcore.agents.catalog import DoubleExpectedSarsa, DoubleQ, ExpectedSarsa, QLearning, Sarsa
from rlcore.agents.hooks import learn
from rlcore.arrays import Floats, read_only
from rlcore.encoding import digest
from rlcore.policies import EpsilonGreedy
from rlcore.testing.examples import ROUNDING, Example, simpler_arrays, simpler_numbers
from rlcore.transition import Step, Transition

Rule: TypeAlias = type[OneStepLearner]

#: What each rule takes the next state to be worth. A is the table written, and B the other.
NEXT_VALUES: dict[Rule, str] = {
    QLearning: "the maximum of {chooser}",
    Sarsa: "entry {next_action} of {chooser}",
    ExpectedSarsa: "{chooser} weighted by the epsilon-greedy {chances}",
    DoubleQ: "the entry of {judge} at the argmax of {chooser}",
    DoubleExpectedSarsa: "{judge} weighted by {chances}, the epsilon-greedy policy on {chooser}",
}
_COINS = 0, 2**64 - 1  # Keys with which a double rule writes to its first and its second table.


@attrs.frozen
class UpdateExample(Example):
    q: Floats = attrs.field(converter=read_only, eq=digest)
    transition: Transition
    alpha: float
    gamma: float
    epsilon: float

    @property
    def answer_shape(self) -> tuple[int, ...]:
        return self.q.shape

    @property
    def tables(self) -> Floats:
        """`q` as (tables, S, A)."""
        return self.q.reshape(-1, *self.q.shape[-2:])

    def rows(self, which: int) -> tuple[Floats, Floats]:
        """The next state's row in the table that is written, and in the other if there is one."""
        rows = self.tables[:, self.transition.next_state]
        return rows[which], rows[-1 - which]

    def cell(self, which: int) -> tuple[int, int, int]:
        return which, self.transition.state, self.transition.action

    def with_transition(self, **changes: Any) -> UpdateExample:
        return self.but(transition=attrs.evolve(self.transition, **changes))

    def simpler(self) -> Iterator[UpdateExample]:
        yield from self._without_one(-2, "state", "next_state")
        yield from self._without_one(-1, "action", "next_action")
        yield from (self.with_transition(**{flag: False}) for flag in ("truncated", "terminated"))
        yield from (self.but(alpha=x) for x in simpler_numbers(self.alpha, (0.5, 1)))
        yield from (self.but(gamma=x) for x in simpler_numbers(self.gamma, (0.5, 1)))
        yield from (self.but(epsilon=x) for x in simpler_numbers(self.epsilon, (0, 0.5)))
        yield from (self.with_transition(reward=x) for x in simpler_numbers(self.transition.reward))
        yield from (self.but(q=q) for q in simpler_arrays(self.q))

    def _without_one(self, axis: int, *fields: str) -> Iterator[UpdateExample]:
        """Drop a state or an action, and renumber the transition's."""
        indices = {field: getattr(self.transition, field) for field in fields}
        for gone in range(self.q.shape[axis]) if self.q.shape[axis] > 1 else ():
            kept = {field: max(0, i - (i >= gone)) for field, i in indices.items()}
            yield self.with_transition(**kept).but(q=np.delete(self.q, gone, axis))


#: The tables (tables, S, A) after an update that writes to the table with this index.
Update: TypeAlias = Callable[[Rule, UpdateExample, int], Floats]


def updated(rule: Rule, example: UpdateExample, which: int) -> Floats:
    """The right update."""
    tables, t = example.tables, example.transition
    agent = rule(alpha=example.alpha, behavior=EpsilonGreedy(example.epsilon))
    memory = agent.memory(Frame(tables.shape[1], tables.shape[2], example.gamma, False))
    memory.table.q[...] = tables.transpose(1, 0, 2)
    learn(memory, Step._make([*attrs.astuple(t), True]), _COINS[which])
    return memory.table.q.transpose(1, 0, 2)


def next_value(rule: Rule, example: UpdateExample, which: int) -> float:
    """What the rule takes the next state to be worth: all that a full, free step leaves."""
    free = example.with_transition(reward=0.0, terminated=False).but(alpha=1.0, gamma=1.0)
    return float(updated(rule, free, which)[example.cell(which)])


def gives(rule: Rule, update: Update, example: UpdateExample, answer: Floats) -> bool:
    """Whether an update gives this answer, but for rounding, the coin and a choice among ties."""
    t, slack = example.transition, ROUNDING * abs(example.tables) + 1e-12
    involved = abs(t.reward) + abs(example.tables[:, t.next_state]).max()
    slack[:, t.state, t.action] += ROUNDING * involved
    for which in range(rule.n_tables):
        for variant in _tie_breaks(example, which):
            tables = update(rule, variant, which)
            if (abs(tables - answer) <= slack + ROUNDING * abs(tables)).all():
                return True
    return False


def _tie_breaks(example: UpdateExample, which: int) -> Iterator[UpdateExample]:
    """The example, then with each tied best action a hair ahead. One table needs no choice."""
    yield example
    chooser, _ = example.rows(which)
    best = np.flatnonzero(chooser == chooser.max())
    for action in best if len(example.tables) == 2 and len(best) > 1 else ():
        q = example.q.copy()
        q[which, example.transition.next_state, action] += np.spacing(1 + abs(chooser.max()))
        yield example.but(q=q)
