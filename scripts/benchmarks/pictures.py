"""Pictures, from the call to the PNG or GIF: each must grow no faster than its input."""

from __future__ import annotations

import io
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import rlcore as rl

from .report import Row, best_time

AGENT = rl.QLearning(alpha=0.5, initial_q=-30, initial_noise=0.5)


def seconds(picture: Callable[..., Any], subject: Any) -> float:
    def job() -> None:
        figure = Figure((10, 8), layout="compressed")
        picture(subject, ax=figure.add_subplot())
        figure.savefig(io.BytesIO())

    return best_time(job, 2, time.process_time)


def gif_seconds(run: rl.Run) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path, every = Path(folder, "values.gif"), run.steps // 10
        return best_time(lambda: rl.plot.animate(run, path, every=every), 2, time.process_time)


def maze_run(side: int) -> rl.Run:
    return rl.train(AGENT, rl.random_maze(rl.key(0), side, side), rl.key(0), steps=10 * side**2)


def tenfold(case: str, large: float, other: str, small: float) -> Row:
    return Row(case, large, other, small, within=14)


def rows() -> Iterator[Row]:
    runs = {side: maze_run(side) for side in (31, 99, 159, 501, 1583)}
    for picture, small, large in (
        (rl.plot.values, 31, 99),
        (rl.plot.values, 501, 1583),
        (rl.plot.policy, 31, 99),
        (rl.plot.policy, 501, 1583),
        (rl.plot.q_triangles, 31, 99),
    ):
        case, other = f"plot.{picture.__name__}, {large}x{large} maze", f"{small}x{small}"
        yield tenfold(case, seconds(picture, runs[large]), other, seconds(picture, runs[small]))
    case = "plot.animate, 11 frames, 501x501 maze"
    yield tenfold(case, gif_seconds(runs[501]), "159x159", gif_seconds(runs[159]))
    maze = rl.parse_maze("S   F")
    few, many = (
        seconds(rl.plot.learning_curves, rl.compare({"Q": AGENT}, maze, seeds=range(5), episodes=n))
        for n in (10**5, 10**6)
    )
    yield tenfold("plot.learning_curves, 5 seeds of 1,000,000 episodes", many, "100,000", few)
