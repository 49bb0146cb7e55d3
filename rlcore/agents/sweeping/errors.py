"""A learner's error, found by letting its rule take a step and then undoing it.

So any one-step learner can be swept, and no rule is written a second time as an error. A rule may
write its step's own state in any array, and anywhere in an array that has no axis of states.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.agents.base import Frame, OneStepLearner
from rlcore.agents.hooks import Scratch, learn
from rlcore.agents.table import Table, row, step_size
from rlcore.arrays import Array
from rlcore.jit import generic, kernel, u64
from rlcore.random.draws import Bits
from rlcore.transition import Step


def room_to_undo(learner: OneStepLearner, frame: Frame) -> Scratch:
    """The arrays of a memory for one state, in plain tuples, so that none is taken for a table."""

    def plain(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(plain, part))
        return part if isinstance(part, np.ndarray) else None

    return Scratch(plain(learner.memory(frame._replace(n_states=1))))


@kernel
def step_error(learner: Any, saved: Scratch, t: Step, key: Bits) -> float:
    """The target less the estimate: how far the rule would move the entry, divided by α."""
    table, last = learner.table, learner.table.q.shape[1] - 1
    _copy(learner, saved.space, t.state, False)
    learn(learner, t, key)
    after = row(table, t.state)[u64(t.action)], row(table, t.state, last)[u64(t.action)]
    _copy(learner, saved.space, t.state, True)
    return _error(table, t, 0, after[0]) + (_error(table, t, last, after[1]) if last else 0.0)


@kernel
def _error(table: Table, t: Step, which: int, after: float) -> float:
    alpha = step_size(table, t.state, t.action, which)
    return (after - row(table, t.state, which)[u64(t.action)]) / alpha if alpha else 0.0


@generic
def _copy(part: Any, saved: Any, state: int, back: bool) -> None:
    """Copy a state's share of each array in a memory to `saved`, or `back`."""


@_copy.register(tuple)
def _copy_each(parts: Any, saved: Any, state: int, back: bool) -> None:
    if len(parts):
        _copy(parts[0], saved[0], state, back)
        _copy(parts[1:], saved[1:], state, back)


@_copy.register(np.ndarray)
def _copy_share(array: Array, saved: Array, state: int, back: bool) -> None:
    first = state * saved.size if len(array) > len(saved) else 0
    for i in range(saved.size):
        if back:
            array.flat[u64(first + i)] = saved.flat[u64(i)]
        else:
            saved.flat[u64(i)] = array.flat[u64(first + i)]
