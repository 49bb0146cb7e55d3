"""Calls that no other area times, on a large input and on ten times that."""

from __future__ import annotations

import contextlib
import io
import pickle
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import rlcore as rl
from benchmarks.report import Row, best_time
from rlcore import cli

Job: TypeAlias = Callable[[], object]
KEY, DYNA = rl.key(1), rl.DynaQ(rl.ExpectedSarsa(initial_noise=0.1))


def command(*words: object) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        if cli.main(list(map(str, words))):
            raise AssertionError(f"rlcore {words[0]} failed")


def advances(run: rl.Run, count: int) -> None:
    for _ in range(count):
        run = rl.advance(run, episodes=10)


def jobs(scale: int, folder: Path) -> dict[str, Job]:
    """At scale 1 the maze has about 50,000 states."""
    side = int(150 * scale**0.5) * 2 + 1
    maze = rl.random_maze(KEY, side, side, loops=0.1, gamma=0.99)
    path, saved = folder / f"{scale}.txt", folder / f"{scale}.npz"
    path.write_text(maze.to_text(), encoding="utf-8")
    mdp, steps = maze.mdp_at(), 200_000 * scale
    run, policy = rl.train(DYNA, maze, KEY, steps=steps), rl.solve(maze).policy
    rl.save_run(run, saved)
    cliff, q = rl.problems.cliff_walking(), {"Q": rl.QLearning()}
    return {
        "`init`": partial(rl.init, DYNA, maze, KEY),
        "`train`, states and steps": partial(rl.train, DYNA, maze, KEY, steps=steps),
        "`advance`, calls": partial(advances, rl.train(q["Q"], cliff, KEY, steps=0), 300 * scale),
        "`plan`, steps": partial(rl.plan, run.state, KEY, 5 * steps),
        "`digest`": lambda: run.digest,
        "`hash` of an MDP": partial(hash, mdp),
        "pickling a run": lambda: pickle.loads(pickle.dumps(run)),
        "`learned_mdp`": partial(rl.learned_mdp, run.state, 0),
        "`compare`, seeds": partial(rl.compare, q, cliff, seeds=range(100 * scale), episodes=100),
        "`value_iteration`, 20 sweeps": partial(rl.value_iteration, maze, sweeps=20),
        "`solve`, a horizon of 20": partial(rl.solve, maze, horizon=20),
        "`evaluate_policy`": partial(rl.evaluate_policy, maze, policy),
        "`rtdp`, episodes": partial(rl.rtdp, cliff, KEY, episodes=20_000 * scale, initial_v=0),
        "`mcts`, simulations": partial(rl.mcts, cliff, 36, KEY, simulations=1000 * scale),
        "`gym.to_env` and back": lambda: rl.gym.from_env(rl.gym.to_env(maze), gamma=0.99),
        "`rlcore solve`": partial(command, "solve", "--map", path),
        "`rlcore train`": partial(command, "train", "--map", path, "--steps", steps),
        "`rlcore reproduce`": partial(command, "reproduce", saved),
    }


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (jobs(scale, Path(folder)) for scale in (1, 10))
        for case in small:
            tenth, whole = (1e3 * best_time(x[case], 2, time.process_time) for x in (small, large))
            yield Row(case, whole, "a tenth of the input", tenth, "ms", within=14)
