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
    deterministic: bool
    cumulative: Floats  # Each pair's running sums of probabilities; empty if deterministic.
    starts: Ints  # The states in which an episode can begin.
    start_cumulative: Floats


def make_world(
    entries: Outcomes, n_actions: int, start: Floats | None, deterministic: bool
) -> World:
    cumulative = np.empty(0 if deterministic else len(entries.probabilities))
    if not deterministic:
        _accumulate(entries, cumulative)
    chances = np.zeros(0) if start is None else start
    starts = np.flatnonzero(chances).astype(np.uint32)
    arrays = map(read_only, (cumulative, starts, chances[starts].cumsum()))
    return World(entries, n_actions, deterministic, *arrays)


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
    entries, pair = world.entries, s * world.n_actions + a
    i, noise = i64(entries.offsets[u64(pair)]), 0.0
    if not world.deterministic:
        i = categorical(key, world.cumulative, i, i64(entries.offsets[u64(pair + 1)]) - 1)
        if len(entries.reward_deviations) and entries.reward_deviations[i] > 0.0:
            noise = entries.reward_deviations[i] * normal(key)
    i = u64(i)
    return entries.rewards[i] + noise, i64(entries.next_states[i]), entries.terminated[i]
