"""Learn a maze with Double Q or with Dyna-Q over it, draw the values, and walk the policy.

python scripts/learn_maze.py --map mazes/complex.txt --algorithm dynaq
python scripts/learn_maze.py --map mazes/complex.txt --policy out/complex-dynaq/policy.npz
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import rlcore as rl
import rlcore.cli

LEARNER = rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)
AGENTS = {"doubleq": LEARNER, "dynaq": rl.DynaQ(LEARNER), "dynaq+": rl.DynaQPlus(LEARNER)}
EVERY = 100  # Episodes between reports.


def learn(maze: rl.Maze, args: argparse.Namespace) -> Path:
    """Train, with a line and a heat map now and then. Returns the file of the saved run."""
    run = rl.train(AGENTS[args.algorithm], maze, rl.key(args.seed), steps=0)
    out = args.out or Path("out", f"{Path(args.map).stem}-{args.algorithm}")
    out.mkdir(parents=True, exist_ok=True)
    while run.episodes < args.episodes:
        run = rl.advance(run, episodes=min(EVERY, args.episodes - run.episodes))
        recent = run.episode_lengths[-10:]
        print(f"episode {run.episodes}: the last {len(recent)} took {recent.mean():.1f} steps each")
        draw(out / f"values-{run.episodes:05}.png", rl.plot.values, run, view=args.view)
    rl.save_run(run, out / "policy.npz")
    rl.plot.animate(run, out / "values.gif", every=max(EVERY, run.episodes // 100), view=args.view)
    draw(out / "steps.png", rl.plot.learning_curves, run)
    print(f"The policy and the pictures are in {out}")
    return out / "policy.npz"


def draw(path: Path, picture, run: rl.Run, **options) -> None:
    ax = picture(run, ax=Figure((9, 5)).add_subplot(), **options)
    ax.set_title(f"After {run.episodes:,} episodes")
    ax.figure.savefig(path)


def show_starts(maze: rl.Maze, state: rl.AgentState) -> None:
    v, policy = state.v, state.policy
    for s in np.flatnonzero(maze.start):
        print(f"start {maze.state_labels[s]}: value {v[s]:.2f}, {maze.action_labels[policy[s]]}")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--map", help="a file or a shipped maze (default: complex, or the policy's own)")
    add("--algorithm", choices=AGENTS, default="dynaq")
    add("--policy", type=Path, help="load this file instead of training")
    add("--episodes", type=int, default=5000)
    add("--seed", type=int, default=0)
    add("--view", choices=("max", "mean"), default="max", help="which Q the heat maps show")
    add("--out", type=Path, help="a folder (default: out/MAP-ALGORITHM)")
    args = parser.parse_args(arguments)
    if args.episodes < 1:
        parser.error("--episodes must be at least 1")
    args.map = args.map or (None if args.policy else "complex")
    try:
        maze = rl.load_maze(args.map) if args.map else None
        policy = args.policy or learn(maze, args)
        run = rl.load_run(policy, problem=maze)
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    show_starts(run.problem, run.state)
    return rlcore.cli.main(["play", f"--policy={policy}"])


if __name__ == "__main__":
    sys.exit(main())
