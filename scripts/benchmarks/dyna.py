"""Dyna-Q+ beside Dyna-Q, a user's agent beside a built-in one, and sweeping as mazes grow."""

from __future__ import annotations

import time
from collections.abc import Iterator

from speedy_q import SpeedyQ

import rlcore as rl
from benchmarks.report import Row, best_time


def _step_cost(agent: rl.Agent, problem: rl.Problem, steps: int) -> float:
    def job() -> None:
        rl.train(agent, problem, rl.key(0), steps=steps)

    return best_time(job, 5, time.process_time) / steps * 1e9


def rows() -> Iterator[Row]:
    lecture = rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)
    cases = {
        "complex maze": (rl.load_maze("complex"), lecture),
        "slippery 101×101 maze": (rl.random_maze(rl.key(1), 101, 101, slip=0.2), rl.QLearning()),
    }
    for name, (maze, learner) in cases.items():
        plus, plain = (_step_cost(a(learner), maze, 10**6) for a in (rl.DynaQPlus, rl.DynaQ))
        yield Row(f"Dyna-Q+ step, {name}", plus, "Dyna-Q", plain, "ns", within=2.5)
        speedy, built_in = (_step_cost(a(), maze, 5 * 10**6) for a in (SpeedyQ, rl.QLearning))
        yield Row(f"Speedy Q step, {name}", speedy, "Q-learning", built_in, "ns", within=2)

    sweeping = rl.PrioritizedSweeping(rl.QLearning())
    large, small = (
        _step_cost(sweeping, rl.random_maze(rl.key(1), side, side), 300_000) for side in (1001, 101)
    )
    case = "prioritized sweeping step, 500,000 states"
    yield Row(case, large, "5,000 states", small, "ns", within=1.4)
