"""Cheap sweeps under one policy, whose choices are first copied side by side."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled, kernel, u64
from rlcore.planning.backup import backup
from rlcore.planning.choices import Choices


class Chain(NamedTuple):
    """Choice s of `model` is a copy of `held[s]`, in a slot with room for any choice of state s."""

    model: Choices
    held: Ints


def empty_chain(model: Choices) -> Chain:
    n, offsets = model.n_states, np.zeros(model.n_states + 1, np.uint32)
    _measure_slots(model, offsets)
    room, rewards = int(offsets[-1]), np.empty(n)
    outcomes = np.zeros(room, np.uint32), np.empty(room), np.zeros(room, np.bool_)
    firsts = np.arange(n + 1, dtype=np.uint32)
    chain = Choices(firsts, offsets, *outcomes, rewards, rewards, model.gamma)
    return Chain(chain, np.full(n, len(model.rewards), np.uint32))


@compiled()
def _measure_slots(model: Choices, offsets: Ints) -> None:
    total = u64(0)
    for s in range(len(offsets) - 1):
        widest = u64(0)
        for choice in range(u64(model.firsts[s]), u64(model.firsts[s + 1])):
            widest = max(widest, u64(model.offsets[choice + u64(1)] - model.offsets[choice]))
        total += widest
        offsets[s + 1] = total


@kernel
def adopt(model: Choices, policy: Ints, chain: Chain, first: int, end: int) -> int:
    """Copy the choices that have changed, and count them."""
    copy, changes = chain.model, 0
    for s in range(u64(first), u64(end)):
        choice = u64(policy[s])
        if choice != chain.held[s]:
            chain.held[s], copy.rewards[s], changes = choice, model.rewards[choice], changes + 1
            slot = u64(copy.offsets[s])
            for i in range(u64(model.offsets[choice]), u64(model.offsets[choice + u64(1)])):
                copy.next_states[slot] = model.next_states[i]
                copy.probabilities[slot] = model.probabilities[i]
                slot += u64(1)
            for spare in range(slot, u64(copy.offsets[s + u64(1)])):
                copy.probabilities[spare] = 0.0
    return changes


@kernel
def follow(chain: Chain, v: Floats, new: Floats, first: int, end: int) -> None:
    """Like `sweep`, for the chain of a model in which no outcome is marked as terminated."""
    for s in range(u64(first), u64(end)):
        new[s] = backup(chain.model, s, v, False)
