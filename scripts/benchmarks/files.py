"""Building and loading models: ten times the size may take 14 times the time and the memory."""

from __future__ import annotations

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import rlcore as rl

from .report import Row, best_time
from .workloads import garnet

Job = Callable[[], object]


def maze_file(cells: int, folder: Path) -> Job:
    side, path = round(cells**0.5), folder / "maze.txt"
    path.write_text(rl.random_maze(rl.key(0), side, side, loops=0.1).to_text())
    return lambda: rl.load_maze(path).spec  # A maze builds its model when that is first used.


def csv_file(rows: int, folder: Path) -> Job:
    """Four actions with two outcomes each, named states, and no reward twice."""
    rng, path = np.random.default_rng(0), folder / "model.csv"
    outcomes = zip(rng.integers(rows // 8, size=rows), rng.random(rows), strict=True)
    lines = (f"s{i // 8},a{i // 2 % 4},s{s},0.5,{r}\n" for i, (s, r) in enumerate(outcomes))
    path.write_text("state,action,next_state,probability,reward\n" + "".join(lines))
    return lambda: rl.load_mdp(path, gamma=0.9)


def sparse_matrix(states: int, _: Path) -> Job:
    problem = garnet(states, branching=3)
    return lambda: rl.MDP.from_sparse(problem.transitions, problem.rewards, gamma=0.9)


def function(states: int, _: Path) -> Job:
    def ring(s: int) -> dict[int, list[tuple[float, int, float, bool]]]:
        return {a: [(0.5, (s + a) % states, 1.0, False), (0.5, s, 0.0, False)] for a in range(4)}

    return lambda: rl.MDP.from_table(ring, gamma=0.9, start=0)


def costs(job: Job) -> tuple[float, float]:
    """Seconds, and the peak of megabytes allocated."""
    seconds = best_time(job, 2, time.process_time)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def rows() -> Iterator[Row]:
    cases = [
        ("`load_maze`, 2,000×2,000", maze_file, 4_000_000),
        ("`load_mdp`, a million rows", csv_file, 1_000_000),
        ("`from_sparse`, a million states", sparse_matrix, 1_000_000),
        ("`from_table`, exploring 100,000 states", function, 100_000),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for case, prepare, size in cases:
            small, large = (costs(prepare(n, Path(folder))) for n in (size // 10, size))
            yield Row(f"{case}: time", large[0], "a tenth of it", small[0], within=14)
            yield Row(f"{case}: memory", large[1], "a tenth of it", small[1], "MB", within=14)
