"""The compiled loop: the same kernels as the pure calls, with the same keys as the hand loop."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlcore.agents.hooks import absorb, actor, choose_action
from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled
from rlcore.mdp.world import World, draw_outcome, draw_start
from rlcore.random.draws import Bits, child, fold_in
from rlcore.transition import NO_ACTION, Step


class Position(NamedTuple):
    """How far a run has come."""

    steps: int = 0
    episodes: int = 0  # Finished ones.
    total_reward: float = 0.0
    state: int = 0  # Where the episode in progress stands; 0 between episodes.
    length: int = 0  # Of the episode in progress; 0 between episodes.
    return_: float = 0.0


class Limits(NamedTuple):
    steps: int  # The loop stops once the run has taken this many,
    episodes: int  # or has finished this many.
    episode_steps: int
    planning_steps: int


@compiled()
def run_chunk(
    memory: Any,
    world: World,
    key: Bits,
    at: Position,
    limits: Limits,
    lengths: Ints,
    returns: Floats,
    width: tuple[int, ...],
) -> tuple[int, int, float, int, int, float]:
    """Go on from a position, list the episodes that end, and return the new position's fields.

    `width` is empty, or has an item for each action. Its length is part of its type, so the test
    below tells the compiler the number of actions, and it unrolls every loop over them.
    """
    step, episode, total, state, length, return_ = at
    if len(width) and actor(memory).table.q.shape[2] != len(width):
        raise AssertionError
    reset_key, step_key = child(key, 1), child(key, 2)
    while step < limits.steps and episode < limits.episodes:
        if length == 0:
            state = draw_start(world, fold_in(reset_key, episode))
        keys = fold_in(step_key, step)
        action = choose_action(memory, state, child(keys, 0))
        reward, following, terminated = draw_outcome(world, state, action, child(keys, 1))
        step, length = step + 1, length + 1
        truncated = length == limits.episode_steps
        t = Step(state, action, reward, following, terminated, truncated, NO_ACTION, True)
        absorb(memory, t, child(keys, 2), limits.planning_steps)
        state, total, return_ = following, total + reward, return_ + reward
        if terminated or truncated:
            lengths[episode - at.episodes], returns[episode - at.episodes] = length, return_
            episode, state, length, return_ = episode + 1, 0, 0, 0.0
    return step, episode, total, state, length, return_
