"""The multi-step agents, sweeping and softmax beside peers, and their cost as problems grow."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

import rlcore as rl
from benchmarks import python_agents, workloads
from benchmarks.learners import LECTURE, step_time
from benchmarks.report import Row

STEPS, SLOW_STEPS = 5_000_000, 500_000
LOW = -1e6  # The book's off-policy Monte Carlo learns only from a guess below every return.
AGENTS = {
    "NStepSarsa": rl.NStepSarsa(**LECTURE),
    "TreeBackup": rl.TreeBackup(**LECTURE),
    "SarsaLambda": rl.SarsaLambda(**LECTURE),
    "QLambda": rl.QLambda(**LECTURE),
    "Softmax": rl.QLearning(behavior=rl.Softmax(0.5), **LECTURE),
    "OffPolicyMonteCarlo": rl.OffPolicyMonteCarlo(initial_q=LOW),
    "PrioritizedSweeping": rl.PrioritizedSweeping(rl.QLearning(alpha=0.3, initial_q=-30.0)),
}


def beside_jax(maze: rl.Maze) -> Iterator[Row]:
    peers = [
        ("NStepSarsa", "JAX", STEPS),
        ("TreeBackup", "JAX", STEPS),
        ("SarsaLambda", "JAX, dense traces", SLOW_STEPS),
        ("QLambda", "JAX, dense traces", SLOW_STEPS),
        ("Softmax", "JAX", STEPS),
    ]
    with tempfile.TemporaryDirectory() as folder:
        workloads.save(workloads.text_maze(maze.to_text()), path := Path(folder, "problem.npz"))
        for name, peer, steps in peers:
            command = [sys.executable, "-m", "benchmarks.jax_agents", name, str(path), str(steps)]
            figures = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
            ours, theirs = step_time(AGENTS[name], maze, STEPS), 1e9 / figures["steps_per_second"]
            yield Row(f"`train`, {name}", ours, peer, theirs, "ns", faster=2)


def beside_python(name: str, maze: rl.Maze, loop: Callable[..., int], initial_q: float) -> Row:
    """A step's work changes as these agents learn, so both sides take the same number."""
    problem, began = workloads.text_maze(maze.to_text()), time.process_time()
    loop(problem, initial_q, STEPS)
    theirs = (time.process_time() - began) / STEPS * 1e9
    ours = step_time(AGENTS[name], maze, STEPS)
    return Row(f"`train`, {name}", ours, "a Python loop", theirs, "ns", faster=50)


def ring(n_states: int) -> rl.MDP:
    """Every action goes 1 or 2 states on, for ever: at any size, no trace is ever replaced."""
    pairs = np.arange(4 * n_states)
    following = (pairs // 4 + 1 + pairs % 2) % n_states
    moves = sparse.csr_array((np.ones(len(pairs)), (pairs, following)))
    rewards = np.random.default_rng(0).uniform(-2, -1, (n_states, 4))
    return rl.MDP.from_sparse(moves, rewards, gamma=1.0, start=0)


def rows() -> Iterator[Row]:
    maze = rl.load_maze("complex")
    yield from beside_jax(maze)
    # Off-policy Monte Carlo learns from the ends of episodes, so it gets short ones.
    small_maze = rl.random_maze(rl.key(0), 9, 9, loops=0.3)
    yield beside_python(
        "OffPolicyMonteCarlo", small_maze, python_agents.off_policy_monte_carlo, LOW
    )
    yield beside_python("PrioritizedSweeping", maze, python_agents.prioritized_sweeping, -30.0)
    problems = ring(1000), ring(250_000)
    for name, agent in AGENTS.items():
        steps = 2 * SLOW_STEPS if name in ("SarsaLambda", "PrioritizedSweeping") else STEPS
        small, large = (step_time(agent, problem, steps) for problem in problems)
        yield Row(
            f"`train`, {name}, 250,000 states", large, "1,000 states", small, "ns", within=1.5
        )
