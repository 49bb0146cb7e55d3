"""Watch Double Q and Dyna-Q learn the lecture's maze."""

from __future__ import annotations

import argparse
import shutil
from itertools import zip_longest

import rlcore as rl
from rlcore.cli import drawing
from rlcore.cli.flags import values
from rlcore.cli.flags.agent import make_agent
from rlcore.cli.flags.parser import Parser
from rlcore.cli.flags.problem import DEFAULT_MAZE
from rlcore.cli.flags.run import DEFAULT_EPISODES
from rlcore.cli.waiting import compiling
from rlcore.cli.walk import Walk, drawn, greedy_walk

SPANS = (1, 10), (11, 50), (51, 200), (201, 500), (501, 1000), (1001, DEFAULT_EPISODES)


def add_flags(parser: Parser) -> None:
    parser.add_argument("--seed", type=values.count, default=0, metavar="N", help="default: 0")


def run(args: argparse.Namespace) -> None:
    maze, key = rl.load_maze(DEFAULT_MAZE), rl.key(args.seed)
    agents = [make_agent(name, {}, maze) for name in ("doubleq", "dynaq")]
    with compiling(always_tell=True):
        runs = [rl.train(agent, maze, key, episodes=DEFAULT_EPISODES) for agent in agents]
        exact = rl.solve(maze)
        start = int(maze.start.argmax())
        walks = [greedy_walk(run, key, start) for run in runs]
    # Each step costs 1, but for the last.
    panel = _panel(runs, walks, exact.start_value, shortest=round(1 - exact.v[start]))
    picture = drawing.lines(drawn(walks[-1], maze, 0))
    if len(picture[0]) + 2 + max(map(len, panel)) <= shutil.get_terminal_size().columns:
        pairs = zip_longest(picture, panel, fillvalue="")
        print("\n".join(f"{left}  {right}".rstrip() for left, right in pairs))
    else:
        print("\n".join([*picture, "", *panel]))


def _panel(runs: list[rl.Run], walks: list[Walk], exact: float, shortest: int) -> list[str]:
    def row(title: str, *cells: str) -> str:
        return f"{title:<16}" + "".join(f"{cell:>9}" for cell in cells)

    def lengths(first: int, last: int) -> str:
        means = (run.episode_lengths[first - 1 : last].mean() for run in runs)
        return row(f"  {first:,} to {last:,}", *(f"{mean:,.0f}" for mean in means))

    return [
        row("", "Double Q", "Dyna-Q"),
        "Mean steps in episodes",
        *(lengths(*span) for span in SPANS),
        "",
        "Start value",
        row("  learned", *(f"{run.start_value:.2f}" for run in runs)),
        row("  exact", *[f"{exact:.2f}"] * 2),
        "",
        "Steps from the first start",
        row("  greedy path", *(str(len(w.transitions)) if w.ended else "loops" for w in walks)),
        row("  shortest", *[str(shortest)] * 2),
        "",
        "Dyna-Q is Double Q that also plans",
        "with a model. Its path is drawn.",
        "",
        "Next: rlcore play, rlcore --help",
    ]
