"""`train` beside tuned JAX loops, the pure calls beside a jitted rlax update, and memory."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

import rlcore as rl
from benchmarks import workloads
from benchmarks.report import Row, best_time

STEPS, CALLS = 10_000_000, 200_000
LECTURE: dict[str, Any] = {"alpha": 0.3, "initial_q": -30.0, "initial_noise": 0.5}
Q, DYNA = rl.QLearning(**LECTURE), rl.DynaQ(rl.DoubleQ(**LECTURE), planning_steps=5)


def step_time(agent: rl.Agent, problem: rl.Problem, steps: int = STEPS) -> float:
    """Nanoseconds of CPU for each step of `train`, with the making of its tables."""
    job = partial(rl.train, agent, problem, rl.key(0), steps=steps)
    return best_time(job, clock=time.process_time) / steps * 1e9


def jax_time(*arguments: object) -> dict[str, float]:
    """The peer sets XLA's flags, so it has a process of its own."""
    command = [sys.executable, "-m", "benchmarks.jax_learners", *map(str, arguments)]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))


def beside_jax(name: str, ours: rl.Problem, theirs: workloads.Problem) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        workloads.save(theirs, path := Path(folder, "problem.npz"))
        for label, agent, learner in ("Q-learning", Q, "q"), ("Dyna-Q", DYNA, "dyna"):
            peer = 1e9 / jax_time(learner, path, STEPS, "--ties", "random")["steps_per_second"]
            yield Row(f"`train`, {label}, {name}", step_time(agent, ours), "JAX", peer, "ns", 2)


def hand_loop(n_states: int) -> Callable[[], None]:
    """`act` and `update`, with their arguments ready, on states scattered through the table."""
    path = [i * 7919 % n_states for i in range(5001)]
    steps = [(rl.Transition(s, s % 5, -1.0, s2), rl.key(s)) for s, s2 in pairwise(path)]
    newest = [rl.init(Q, rl.Spec(n_states, 5, 0.9), rl.key(0))]

    def job() -> None:
        agent_state = newest.pop()
        for transition, key in islice(cycle(steps), CALLS):
            rl.act(agent_state, transition.state, key)
            agent_state = rl.update(agent_state, transition, key)
        newest.append(agent_state)

    return job


def forgetful_loop(n_states: int) -> None:
    agent_state = rl.init(Q, rl.Spec(n_states, 5, 0.9), key := rl.key(0))
    for i in range(50_000):
        agent_state = rl.update(agent_state, rl.Transition(i % n_states, 0, -1.0, 0), key)


def rlax_update_time(n_states: int) -> float:
    """Microseconds for one jitted update, at its best: in place, and always the same one."""
    import jax
    import jax.numpy as jnp
    import rlax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)

    @partial(jax.jit, donate_argnums=0)
    def update(q: Any, s: Any, a: Any, reward: Any, following: Any) -> Any:
        return q.at[s, a].add(0.3 * rlax.q_learning(q[s], a, reward, 0.9, q[following]))

    arguments = [jnp.array(x) for x in (3, 1, -1.0, 4)]

    def job() -> None:
        q = jnp.zeros((n_states, 5))
        for _ in range(CALLS):
            q = update(q, *arguments)
        q.block_until_ready()

    return best_time(job) / CALLS * 1e6


def pure_calls() -> Iterator[Row]:
    small, large = (best_time(hand_loop(n)) / CALLS * 1e6 for n in (10**3, 10**6))
    case = "`act` + `update`, {:,} states"
    yield Row(case.format(10**3), small, "one rlax update", rlax_update_time(10**3), "µs", 2)
    yield Row(case.format(10**6), large, "one rlax update", rlax_update_time(10**6), "µs", 2)
    yield Row(case.format(10**6), large, "1,000 states", small, "µs", within=1.5)


def peak_megabytes(job: Callable[[], object]) -> float:
    job()
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def memory(problem: rl.MDP) -> Iterator[Row]:
    table = problem.legal.size * 8 / 1e6
    peak = peak_megabytes(lambda: rl.train(Q, problem, rl.key(0), steps=STEPS))
    yield Row("peak memory, `train`, Q-learning", peak, "its table", table, "MB", within=3)
    peak = peak_megabytes(lambda: rl.train(DYNA, problem, rl.key(0), steps=STEPS))
    yield Row("peak memory, `train`, Dyna-Q", peak, "its two Q tables", 2 * table, "MB", within=3)
    peak = peak_megabytes(lambda: forgetful_loop(250_000))
    yield Row("peak memory, hand loop, Q-learning", peak, "its table", 10.0, "MB", within=3)


def beside_q_learning(maze: rl.Maze) -> Iterator[Row]:
    base = step_time(Q, maze)
    for learner in rl.Sarsa, rl.ExpectedSarsa, rl.DoubleQ, rl.DoubleExpectedSarsa:
        ours = step_time(learner(**LECTURE), maze)
        yield Row(f"`train`, {learner.__name__}", ours, "Q-learning", base, "ns", within=2)
    slippery = step_time(Q, rl.load_maze("complex", slip=0.2))
    yield Row("`train`, Q-learning, slip 0.2", slippery, "no slip", base, "ns", within=2)
    changing = rl.load_maze("changing", swap_at_step=STEPS // 2)
    fixed = sum(step_time(Q, phase) for phase in changing.phases) / 2
    yield Row(
        "`train`, a changing maze", step_time(Q, changing), "its phases", fixed, "ns", None, 1.1
    )


def rows() -> Iterator[Row]:
    maze, corridors = rl.load_maze("complex"), workloads.corridor_maze(500, 1.0)
    large = rl.MDP.from_sparse(
        corridors.transitions,
        corridors.rewards,
        gamma=corridors.gamma,
        terminal=corridors.terminal,
        start=corridors.start,
    )
    yield from beside_jax("the lecture's maze", maze, workloads.text_maze(maze.to_text()))
    yield from beside_jax("250,000 states", large, corridors)
    yield from beside_q_learning(maze)
    yield from pure_calls()
    yield from memory(large)
