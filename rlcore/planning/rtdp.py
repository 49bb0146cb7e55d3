"""Real-time dynamic programming (Barto, Bradtke and Singh, 1995; Sutton and Barto, section 8.7)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, Frozen, Ints, read_only
from rlcore.encoding import digest
from rlcore.jit import compiled, i64, kernel, u64
from rlcore.mdp import Problem, fixed_mdp
from rlcore.mdp.starts import mean_over_starts, required_start
from rlcore.mdp.world import World, draw_outcome, draw_start
from rlcore.planning.answers import actions, quietly, require_bound
from rlcore.planning.backup import CHUNK, backup, choice_values
from rlcore.planning.choices import Choices, choices_of
from rlcore.planning.one_step import checked_values
from rlcore.planning.routes import heading, route_to
from rlcore.random import Key, bits_of
from rlcore.random.draws import Bits, below, child, fold_in


@attrs.frozen(repr=False)
class Estimate(Frozen):
    """Values with no certificate, their greedy policy, and each state's number of backups."""

    v: Floats = attrs.field(converter=read_only, eq=digest)
    policy: Ints = attrs.field(converter=read_only, eq=digest)
    visits: Ints = attrs.field(converter=read_only, eq=digest)
    start: Floats | None = attrs.field(converter=read_only, eq=digest)

    @property
    def backups(self) -> int:
        """Of one state each. A sweep of value iteration makes one for every state not terminal."""
        return int(self.visits.sum())

    @property
    def start_value(self) -> float:
        """The mean value of the state in which an episode begins."""
        return mean_over_starts(self.start, self.v)

    def __repr__(self) -> str:
        return (
            f"Estimate({len(self.v):,} states, start_value={self.start_value:.7g}, "
            f"backups={self.backups})"
        )


class _Trials(NamedTuple):
    model: Choices
    world: World
    v: Floats
    visits: Ints
    episodes: int
    max_steps: int


@quietly
def rtdp(
    problem: Problem,
    key: Key,
    *,
    episodes: int,
    initial_v: Any,
    max_episode_steps: int | None = None,
) -> Estimate:
    """Back up each state on greedy trajectories from the start, with ties broken at random.

    `initial_v` is a number or (S,) values. If it is nowhere below the optimal values, and every
    loop costs or is discounted, `v` approaches them on the states that an optimal policy visits.
    An episode is cut short after `max_episode_steps`: by default S, or 1,000 if that is more.
    """
    mdp, bits = fixed_mdp(problem), bits_of(key)
    required_start(mdp.start)
    episodes = checks.integer("episodes", episodes)
    limit = checks.optional_integer("max_episode_steps", max_episode_steps, 1)
    if np.ndim(initial_v) == 0:
        initial_v = np.full(mdp.n_states, checks.number("initial_v", initial_v))
    v = np.where(mdp.terminal, 0.0, checked_values(mdp, "initial_v", initial_v))
    model, visits = choices_of(mdp), np.zeros(mdp.n_states, np.int64)
    trials = _Trials(model, mdp.world, v, visits, episodes, limit or max(1000, mdp.n_states))
    episode, step, s = 0, 0, 0
    while episode < episodes:
        episode, step, s = _run(trials, bits, episode, step, s)
    if not (v < math.inf).all():
        require_bound(mdp, v, math.inf, None)
    q = np.where(model.legal, np.nan_to_num(choice_values(model, v)), -np.inf)
    tied = q == q[model.best(q)][model.owners]
    policy = heading(model, route_to(model, model.ends, tied), tied)  # Ties could walk in circles.
    return Estimate(v, actions(mdp, policy), visits, mdp.start)


@compiled()
def _run(trials: _Trials, key: Bits, episode: int, step: int, s: int) -> tuple[int, int, int]:
    """Go on from this step of this episode for a while, and say how far that got."""
    model, world, work = trials.model, trials.world, 0
    while episode < trials.episodes and work < CHUNK:
        step_key = fold_in(fold_in(key, episode), step)
        if step == 0:
            s = draw_start(world, child(step_key, 0))
        size = i64(model.offsets[model.firsts[s + 1]]) - i64(model.offsets[model.firsts[s]])
        ended = size == 0  # An episode may begin in a terminal state.
        if not ended:
            a = _back_up(model, trials.v, s, child(step_key, 1))
            trials.visits[s] += 1
            _, s, ended = draw_outcome(world, s, a, child(step_key, 2))
        work, step = work + size + world.n_actions, step + 1
        if ended or step == trials.max_steps:
            episode, step = episode + 1, 0
    return episode, step, s


@kernel
def _back_up(model: Choices, v: Floats, s: int, key: Bits) -> int:
    """Set v(s) to its best backup, and return an action that gives it."""
    first, best, action, ties = i64(model.firsts[s]), -math.inf, 0, 0
    for choice in range(first, i64(model.firsts[s + 1])):
        value = backup(model, u64(choice), v, True)
        if model.rewards[choice] > -math.inf and not value < best:
            best, ties = value, 1 if value > best else ties + 1
            if below(fold_in(key, choice), ties) == 0:
                action = choice - first
    v[s] = best
    return action
