"""A copy of a model that is quick to sweep in a given order."""

from __future__ import annotations

import numpy as np

from rlcore.arrays import Array, Ints, read_only
from rlcore.jit import compiled, u64
from rlcore.planning.choices import Choices
from rlcore.planning.cores import on_cores


def arrange(model: Choices, order: Ints) -> Choices:
    """The model with its states in this order, and with the same optimal values.

    The discount is worked into the probabilities, and a choice is repeated until it leaves its
    state. Outcomes that end or stay get the probability 0, so none is marked as terminated.
    """
    places = restore(np.arange(len(order), dtype=np.uint32), order)
    firsts = _new_starts(model.firsts, order)
    starts = _new_starts(model.offsets[model.firsts], order)
    offsets, rewards = np.empty_like(model.offsets), np.empty_like(model.rewards)
    outcomes = np.empty_like(model.next_states), np.empty_like(model.probabilities)
    offsets[0], terminated = 0, np.zeros(starts[-1], np.bool_)
    layout = Choices(firsts, offsets, *outcomes, terminated, rewards, rewards, 1.0)
    on_cores(_copy_states, model, places, starts, layout)
    return Choices._make(map(read_only, layout))


def restore(array: Array, order: Ints) -> Array:
    """Put an arranged model's figures back in the order of the original states."""
    restored = np.empty_like(array)
    restored[order] = array
    return restored


def _new_starts(starts: Ints, order: Ints) -> Ints:
    moved = np.zeros_like(starts)
    np.diff(starts).take(order).cumsum(out=moved[1:])
    return moved


@compiled()
def _copy_states(
    model: Choices, places: Ints, starts: Ints, layout: Choices, first: int, end: int
) -> None:
    """Reads in order and writes all over, because a processor need not wait for a write."""
    for s in range(u64(first), u64(end)):
        copy, slot = u64(layout.firsts[places[s]]), u64(starts[places[s]])
        for choice in range(u64(model.firsts[s]), u64(model.firsts[s + u64(1)])):
            outcomes = range(u64(model.offsets[choice]), u64(model.offsets[choice + u64(1)]))
            leaving = 0.0 if len(outcomes) else 1.0
            for i in outcomes:
                leaves = model.terminated[i] | (model.next_states[i] != s)
                leaving += model.probabilities[i] * leaves
            leaving, reward = (1.0 - model.gamma) + model.gamma * leaving, model.rewards[choice]
            # A choice that never leaves is hopeless, unless it gains: that must come to light.
            repeats = 1.0 / max(leaving, 1.0 if reward > 0.0 and leaving == 0.0 else 1e-300)
            for i in outcomes:
                moves = (not model.terminated[i]) & (model.next_states[i] != s)
                layout.next_states[slot] = places[model.next_states[i]]
                layout.probabilities[slot] = model.probabilities[i] * moves * model.gamma * repeats
                slot += u64(1)
            layout.rewards[copy] = reward * repeats
            copy += u64(1)
            layout.offsets[copy] = slot
