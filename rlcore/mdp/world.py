"""A model as compiled code samples it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats, Ints, read_only
from rlcore.jit import compiled, i64, kernel, u64
from rlcore.mdp.outcomes import Outcomes
from rlcore.random.draws import Bits, categorical, normal


class World(NamedTuple):
    entries: Outcomes
    n_actions: int
    successors: Ints  # Each pair's one next state if the world is deterministic, or else empty.
    cumulative: Floats  # Each pair's running sums of probabilities if it is not.
    starts: Ints  # The states in which an episode can begin.
    start_cumulative: Floats


def make_world(
    entries: Outcomes, n_actions: int, start: Floats | None, deterministic: bool
) -> World:
    successors, cumulative = np.zeros(0, np.uint32), np.zeros(0)
    if deterministic:
        successors = np.zeros(len(entries.offsets) - 1, np.uint32)
        successors[entries.offsets[1:] > entries.offsets[:-1]] = entries.next_states
    else:
        _accumulate(entries, cumulative := np.empty(len(entries.probabilities)))
    chances = np.zeros(0) if start is None else start
    starts = np.flatnonzero(chances).astype(np.uint32)
    arrays = map(read_only, (successors, cumulative, starts, chances[starts].cumsum()))
    return World(entries, n_actions, *arrays)


@compiled()
def _accumulate(entries: Outcomes, cumulative: Floats) -> None:
    for pair in range(len(entries.offsets) - 1):
        total = 0.0
        for i in range(entries.offsets[pair], entries.offsets[pair + 1]):
            total += entries.probabilities[i]
            cumulative[i] = total


def expected_rewards(entries: Outcomes) -> Floats:
    """Each pair's mean reward, which is exact where all its outcomes pay the same."""
    means = np.zeros(len(entries.offsets) - 1)
    _average_rewards(entries, means)
    return means


@compiled()
def _average_rewards(entries: Outcomes, means: Floats) -> None:
    for pair in range(len(means)):
        first, end = i64(entries.offsets[pair]), i64(entries.offsets[pair + 1])
        total, same = 0.0, first < end
        for i in range(first, end):
            total += entries.probabilities[i] * entries.rewards[i]
            same &= entries.rewards[i] == entries.rewards[first]
        means[pair] = entries.rewards[first] if same else total


@kernel
def draw_start(world: World, key: Bits) -> int:
    return i64(world.starts[categorical(key, world.start_cumulative, 0, len(world.starts) - 1)])


@kernel
def draw_outcome(world: World, s: int, a: int, key: Bits) -> tuple[float, int, bool]:
    """The reward, next state and `terminated` after a legal action."""
    entries, pair = world.entries, u64(s * world.n_actions + a)
    i = entries.offsets[pair]
    if len(world.successors):  # The next step waits for this state, so it takes one load, not two.
        return entries.rewards[i], i64(world.successors[pair]), entries.terminated[i]
    j = u64(categorical(key, world.cumulative, i64(i), i64(entries.offsets[pair + u64(1)]) - 1))
    reward = entries.rewards[j]
    if len(entries.reward_deviations) and entries.reward_deviations[j] > 0.0:
        reward += entries.reward_deviations[j] * normal(key)
    return reward, i64(entries.next_states[j]), entries.terminated[j]
