"""The visited states and the actions tried in each, listed so that a draw takes constant time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Bools, Ints, Row
from rlcore.jit import i64, kernel, u64
from rlcore.policies.rows import LOWEST, count_from, nth_from
from rlcore.random.draws import Bits, below, high_half


class Tried(NamedTuple):
    """Each list is its length and then its items, in the order in which they first came."""

    states: Ints  # (states + 1,)
    actions: Ints  # (states, actions + 1)

    @classmethod
    def blank(cls, n_states: int, n_actions: int) -> Tried:
        actions = np.zeros((n_states, n_actions + 1), np.uint32)
        return cls(np.zeros(n_states + 1, np.uint32), actions)

    def check(self, known: Bools) -> None:
        """See that the lists hold exactly the pairs that the model knows."""
        n_actions = known.shape[1]
        visited, counts = np.unique(np.flatnonzero(known) // n_actions, return_counts=True)
        lists = self.actions[visited]
        listed = np.where(np.arange(n_actions) < counts[:, None], lists[:, 1:], n_actions)
        expected = np.where(known[visited], np.arange(n_actions), n_actions)
        if not (
            np.array_equal(lists[:, 0], counts)
            and np.count_nonzero(self.actions[:, 0]) == self.states[0] == len(visited)
            and np.array_equal(np.sort(listed), np.sort(expected))
            and np.array_equal(np.sort(self.states[1 : 1 + len(visited)]), visited)
        ):
            raise ValueError("the list of tried actions does not match the learned model")


@kernel
def add_pair(tried: Tried, state: int, action: int) -> None:
    """List a pair that has just been tried for the first time."""
    actions = tried.actions[state]
    if actions[0] == 0:
        tried.states[0] += 1
        tried.states[tried.states[0]] = state
    actions[0] += 1
    actions[actions[0]] = action


@kernel
def draw_state(tried: Tried, key: Bits) -> int:
    """A visited state, uniformly, from the low half of the key."""
    return i64(tried.states[u64(1 + below(key, tried.states[0]))])


@kernel
def draw_action(tried: Tried, state: int, key: Bits) -> int:
    """An action tried in the state, uniformly, from the high half of the key."""
    actions = tried.actions[u64(state)]
    return i64(actions[u64(1 + below(high_half(key), actions[0]))])


@kernel
def draw_legal(values: Row, key: Bits) -> int:
    """Any legal action of a row of values, tried or not, uniformly, from the key's high half."""
    return nth_from(values, LOWEST, below(high_half(key), count_from(values, LOWEST)))
