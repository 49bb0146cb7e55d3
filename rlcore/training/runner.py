"""Whole runs, in chunks of compiled steps, between which Python sees Ctrl-C."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.base import Agent, as_agent, planning_steps_of
from rlcore.agents.pile import Pile
from rlcore.agents.state.agent_state import from_memory, to_memory
from rlcore.agents.state.memory import parts, room, with_room
from rlcore.agents.state.opening import opened_memory
from rlcore.agents.state.restoring import check_tables
from rlcore.checks import MOST
from rlcore.mdp import Problem, as_problem
from rlcore.mdp.starts import required_start
from rlcore.random import Key, split
from rlcore.training.endless import check_ends, longest_episode, stuck
from rlcore.training.episode_log import EpisodeLog
from rlcore.training.loop import Limits, Position, Sizes, run_chunk
from rlcore.training.progress import progress_bar
from rlcore.training.run import Run

CHUNK_WORK = 2**21  # Updates times actions in a chunk: a few milliseconds.
CHUNK_EPISODES = 2**12
SPARE_ITEMS = 2**13  # In each pile, at the start of a chunk.
LONG_RUN_WORK = 2**24  # From here on it pays to compile again for these sizes.
MOST_UNROLLED = 8

#: Called between chunks. If it returns True, the run stops there and can be advanced later.
Watcher = Callable[[Position], bool | None]


def train(
    agent: Agent,
    problem: Problem,
    key: Key,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    max_episode_steps: int | None = None,
    progress: bool = False,
) -> Run:
    """Learn on a problem until the first of the budgets `episodes` and `steps` is reached.

    The result has the same bits as a loop over `reset`, `act`, `step` and `update`. An episode's
    step number `max_episode_steps` is truncated; running out of `steps` is not truncation.
    """
    agent, spec, init_key = as_agent(agent), as_problem(problem).spec, split(key, 3)[0]
    budget = checked_budget(episodes, steps)
    max_episode_steps = checks.optional_integer("max_episode_steps", max_episode_steps, 1)
    check_start(problem)
    memory = opened_memory(agent, spec, init_key.bits)
    # This first state is never read or returned, so its memory can be written without a copy.
    first = from_memory(agent, spec, memory)
    run = Run(first, key, Position(), EpisodeLog(), problem, max_episode_steps)
    return _watched(run, memory, *budget, progress, None)


def advance(
    run: Run,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    progress: bool = False,
    watch: Watcher | None = None,
) -> Run:
    """The run, that much further on. It may stop and go on in the middle of an episode.

    `watch(position)` is called every few milliseconds, and stops the run early by returning True.
    """
    if not isinstance(run, Run):
        raise TypeError(f"only a Run from rl.train can be advanced, not {checks.describe(run)}")
    budget = checked_budget(episodes, steps)
    return _watched(run, to_memory(run.state), *budget, progress, watch)


def check_start(problem: Problem) -> None:
    mdp = problem.phases[0]
    required_start(mdp.start)
    for s in mdp.world.starts[mdp.terminal[mdp.world.starts]][:1]:
        raise ValueError(f"state {mdp.state_labels[s]!r} is terminal, so it cannot be a start")


def checked_budget(episodes: int | None, steps: int | None) -> tuple[int | None, int | None]:
    if episodes is None and steps is None:
        raise ValueError("a run needs a budget: pass episodes= or steps=")
    return checks.optional_integer("episodes", episodes), checks.optional_integer("steps", steps)


def _watched(
    run: Run,
    memory: Any,
    episodes: int | None,
    steps: int | None,
    progress: bool,
    watch: Watcher | None,
) -> Run:
    if not checks.flag("progress", progress):
        return _go_on(run, memory, episodes, steps, watch)
    with progress_bar(type(run.agent).__name__, run.position, episodes, steps) as show:

        def show_and_watch(at: Position) -> bool | None:
            show(at)
            return watch(at) if watch else None

        return _go_on(run, memory, episodes, steps, show_and_watch)


def _go_on(
    run: Run, memory: Any, episodes: int | None, steps: int | None, watch: Watcher | None
) -> Run:
    at, log, problem = run.position, run.log, run.problem
    last_step = MOST if steps is None else min(MOST, at.steps + steps)
    last_episode = MOST if episodes is None else min(MOST, at.episodes + episodes)
    open_ended = steps is None and run.max_episode_steps is None
    lengths, returns = np.empty(CHUNK_EPISODES, np.int64), np.empty(CHUNK_EPISODES)
    checked = None
    while at.steps < last_step and at.episodes < last_episode:
        mdp = problem.mdp_at(at.episodes, at.steps)
        swap_episode, swap_step = (MOST, MOST) if mdp is problem.phases[-1] else problem.swap
        if open_ended and swap_step == MOST and mdp is not checked:
            check_ends(checked := mdp, at)
        if open_ended and swap_step == MOST and at.length > longest_episode(run):
            raise stuck(mdp, at)
        memory = with_room(memory, SPARE_ITEMS)
        limits = Limits(
            min(last_step, swap_step, at.steps + _chunk_steps(run, memory)),
            min(last_episode, swap_episode, at.episodes + CHUNK_EPISODES),
            run.max_episode_steps or MOST,
            planning_steps_of(run.agent),
        )
        sizes = _sizes(run, max(at.steps, steps or 0) if episodes is None else at.steps)
        fields = run_chunk(memory, mdp.world, run.key.bits, at, limits, lengths, returns, sizes)
        ended = fields[1] - at.episodes
        at, log = _position(*fields), log.extended(lengths[:ended], returns[:ended])
        if watch and watch(at):
            break
    check_tables(memory, run.state.spec)  # Values that diverged must not pass for learned ones.
    state = from_memory(run.agent, run.state.spec, memory)
    return attrs.evolve(run, state=state, position=at, log=log)


def _step_work(run: Run) -> int:
    return run.agent.updates_per_step(run.state.spec) * run.state.spec.n_actions


def _chunk_steps(run: Run, memory: Any) -> int:
    rooms = [room(pile) for _, pile in parts(memory, Pile)]
    return min([max(1, CHUNK_WORK // _step_work(run)), *rooms])


def _sizes(run: Run, steps: int) -> Sizes:
    counts = run.state.spec.n_actions, planning_steps_of(run.agent)
    most = MOST_UNROLLED if steps * _step_work(run) >= LONG_RUN_WORK else 0
    unrolled = [(0,) * count if count <= most else () for count in counts]
    return Sizes((0,) * run.agent.base_learner.n_tables, *unrolled)


def _position(
    steps: int, episodes: int, total: Any, state: Any, length: int, return_: Any
) -> Position:
    """With the JIT off, the loop returns NumPy's scalars."""
    return Position(steps, episodes, float(total), int(state), length, float(return_))
