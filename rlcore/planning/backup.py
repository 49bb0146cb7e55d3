"""The Bellman backup that every planner shares, and sweeps of it over the states."""

from __future__ import annotations

import math

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled, kernel, u64
from rlcore.planning.choices import Choices
from rlcore.planning.cores import on_cores

CHUNK = 2**24  # The outcomes that one compiled call may visit: Ctrl-C is seen between calls.


@kernel
def backup(model: Choices, choice: int, v: Floats, endings: bool) -> float:
    """r + γ Σ p(s′) v(s′), where an ending is worth 0. A model with none spares the test."""
    future = 0.0
    for i in range(u64(model.offsets[choice]), u64(model.offsets[choice + u64(1)])):
        if not (endings and model.terminated[i]):
            future += model.probabilities[i] * v[model.next_states[i]]
    return model.rewards[choice] + model.gamma * future


@kernel
def sweep(
    model: Choices, v: Floats, new: Floats, policy: Ints, endings: bool, first: int, end: int
) -> tuple[float, float]:
    """Write each state's best backup and choice, and return the least and greatest change.

    The sweep is synchronous unless `new` is `v`, which makes it Gauss-Seidel's.
    """
    least, greatest = math.inf, -math.inf
    for s in range(u64(first), u64(end)):
        best, pick = -math.inf, u64(model.firsts[s])
        for choice in range(pick, u64(model.firsts[s + u64(1)])):
            value = backup(model, choice, v, endings)
            pick = choice if value > best else pick
            best = max(best, value)
        least, greatest = min(least, best - v[s]), max(greatest, best - v[s])
        new[s], policy[s] = best, pick
    return least, greatest


def choice_values(model: Choices, v: Floats) -> Floats:
    """The backup of every choice."""
    values = np.empty(len(model.rewards))
    on_cores(_back_up_all, model, v, values)
    return values


@compiled()
def _back_up_all(model: Choices, v: Floats, values: Floats, first: int, end: int) -> None:
    for choice in range(u64(model.firsts[first]), u64(model.firsts[end])):
        values[choice] = backup(model, choice, v, True)
