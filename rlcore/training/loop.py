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


class Sizes(NamedTuple):
    """A tuple's length is part of its type, so the compiler knows it and unrolls loops over it.

    Each has an item for each thing, or is empty to leave that number to the run.
    """

    tables: tuple[int, ...]
    actions: tuple[int, ...]
    planning_steps: tuple[int, ...]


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
    sizes: Sizes,
) -> tuple[int, int, float, int, int, float]:
    """Go on from a position, list the episodes that end, and return the new position's fields."""
    step, episode, total, state, length, return_ = at
    _, n_tables, n_actions = actor(memory).table.q.shape
    if n_tables != len(sizes.tables):  # Past these tests, the compiler knows the sizes.
        raise AssertionError
    if len(sizes.actions) and not n_actions == world.n_actions == len(sizes.actions):
        raise AssertionError
    planning_steps = len(sizes.planning_steps) or limits.planning_steps
    reset_key, step_key = child(key, 1), child(key, 2)
    next_keys = fold_in(step_key, step)
    next_act_key = child(next_keys, 0)
    while step < limits.steps and episode < limits.episodes:
        if length == 0:
            state = draw_start(world, fold_in(reset_key, episode))
        # Hashing a step ahead lets the processor learn early whether a step explores.
        keys, act_key = next_keys, next_act_key
        next_keys = fold_in(step_key, step + 1)
        next_act_key = child(next_keys, 0)
        action = choose_action(memory, state, act_key)
        reward, following, terminated = draw_outcome(world, state, action, child(keys, 1))
        step, length = step + 1, length + 1
        truncated = length == limits.episode_steps
        t = Step(state, action, reward, following, terminated, truncated, NO_ACTION, True)
        absorb(memory, t, child(keys, 2), planning_steps)
        state, total, return_ = following, total + reward, return_ + reward
        if terminated or truncated:
            lengths[episode - at.episodes], returns[episode - at.episodes] = length, return_
            episode, state, length, return_ = episode + 1, 0, 0, 0.0
    return step, episode, total, state, length, return_
