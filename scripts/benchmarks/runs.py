"""Comparisons against one thread and plain Python, and saved runs against NumPy."""

from __future__ import annotations

import os
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import rlcore as rl
from benchmarks.report import Row, best_time

MAZE = rl.load_maze("complex")
LEARNER = rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)
AGENTS = {"Double Q": LEARNER, "Dyna-Q": rl.DynaQ(LEARNER)}
EPISODES = 5000


def table(threads: int) -> rl.Comparison:
    with ThreadPoolExecutor(threads) as pool:
        error = rl.value_error(MAZE)
        return rl.compare(
            AGENTS, MAZE, seeds=range(30), episodes=EPISODES, measure=error, executor=pool
        )


def plain_dyna_q(seed: int) -> list[int]:
    """Dyna-Q over Double Q with dictionaries, as the lecture writes it. Each episode's steps."""
    rng, mdp, actions = random.Random(seed), MAZE.mdp_at(), range(MAZE.n_actions)
    states, starts = range(mdp.n_states), np.flatnonzero(MAZE.start).tolist()
    world = {(s, a): o[1:] for s in states for a in actions for o in mdp.outcomes(s, a)}
    tables = [{s: [rng.uniform(-30.5, -29.5) for _ in actions] for s in states} for _ in range(2)]
    model: dict[int, dict[int, tuple[int, float, bool]]] = {}
    visited, lengths = [], []

    def learn(s: int, a: int, following: int, reward: float, done: bool) -> None:
        first, second = tables if rng.random() < 0.5 else tables[::-1]
        best = max(actions, key=first[following].__getitem__)
        target = reward if done else reward + second[following][best]
        first[s][a] += 0.3 * (target - first[s][a])

    for _ in range(EPISODES):
        s, done, length = rng.choice(starts), False, 0
        while not done:
            values = [x + y for x, y in zip(tables[0][s], tables[1][s], strict=True)]
            best = max(values)
            a = rng.choice(
                actions if rng.random() < 0.1 else [a for a in actions if values[a] == best]
            )
            following, _, done = outcome = world[s, a]
            learn(s, a, *outcome)
            if s not in model:
                visited.append(s)
            model.setdefault(s, {})[a] = outcome
            for _ in range(5):
                past = rng.choice(visited)
                tried = rng.choice(list(model[past]))
                learn(past, tried, *model[past][tried])
            s, length = following, length + 1
        lengths.append(length)
    return lengths


def comparison_rows() -> Iterator[Row]:
    one, two = (best_time(lambda n=n: table(n), repeats=2) for n in (1, 2))
    case = "the 30-seed table, on two threads"
    yield Row(case, two, "one thread", one, faster=1.7)
    began = time.perf_counter()
    plain_dyna_q(0)
    yield Row(case, two, "one Dyna-Q seed in plain Python", time.perf_counter() - began, faster=1)


def storage_rows(case: str, run: rl.Run, folder: Path) -> Iterator[Row]:
    ours, theirs = folder / "run", folder / "arrays.npz"
    rl.save_run(run, ours)

    def numpy_load() -> dict[str, np.ndarray]:
        with np.load(ours) as file:
            return dict(file)

    def numpy_save() -> None:
        with theirs.open("wb") as file:
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file.fileno())

    arrays, case = numpy_load(), f"{case}, {ours.stat().st_size / 1e6:.2g} MB"
    saving, loading = (
        best_time(lambda: rl.save_run(run, ours)),
        best_time(lambda: rl.load_run(ours)),
    )
    yield Row(f"save {case}", saving, "np.savez and fsync", best_time(numpy_save), within=2)
    yield Row(f"load {case}", loading, "np.load, unchecked", best_time(numpy_load), within=2)
    if isinstance(maze := run.problem, rl.Maze):  # The file holds its map, but not its model.
        both = best_time(lambda: (numpy_load(), rl.parse_maze(**maze.to_dict()).mdp_at().world))
        yield Row(f"load {case}", loading, "np.load, and building the maze", both, within=2)


def rows() -> Iterator[Row]:
    yield from comparison_rows()
    large = rl.random_maze(rl.key(0), 1001, 1001)
    dyna = AGENTS["Dyna-Q"]
    cases = {
        "the lecture's Dyna-Q": (dyna, MAZE),
        "Dyna-Q on a large maze": (dyna, large),
        "Q-learning on a large MDP": (rl.QLearning(), large.mdp_at()),
    }
    with tempfile.TemporaryDirectory() as folder:
        for case, (agent, problem) in cases.items():
            run = rl.train(agent, problem, rl.key(0), steps=10**6)
            yield from storage_rows(case, run, Path(folder))
