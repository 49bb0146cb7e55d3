"""A problem from flags."""

from __future__ import annotations

import argparse

import rlcore as rl
from rlcore.cli import gym
from rlcore.cli.flags import values
from rlcore.cli.flags.parser import Parser, flag, given, refuse
from rlcore.cli.waiting import compiling
from rlcore.problems import Tile, shipped_mazes
from rlcore.problems.formats import FORMATS

DEFAULT_MAZE = "complex"

_CHANCE_AND_REWARDS = {
    "slip": "the whole chance of going sideways",
    "step_reward": "the reward for a step",
    "finish_reward": "the reward for the step into a finish",
    "hole_reward": "the reward for the step into a hole",
}
_SWAPS = "swap_at_episode", "swap_at_step"
_MAZE_ONLY = "format", "finish", *_CHANCE_AND_REWARDS, *_SWAPS
PROBLEM_FLAGS = "map", "mdp", "gym", "gamma", "start", *_MAZE_ONLY


def add_problem_flags(parser: Parser, swaps: bool = True) -> None:
    group = parser.add_argument_group("problem")
    source, add = group.add_mutually_exclusive_group().add_argument, group.add_argument
    mazes = f"a maze's file, or {', '.join(shipped_mazes())} (default: {DEFAULT_MAZE})"
    source("--map", metavar="NAME_OR_FILE", help=mazes)
    source("--mdp", metavar="FILE.csv", help="a model with a row for each outcome")
    source("--gym", metavar="ID", help="a Gymnasium environment")
    add("--gamma", type=values.number, metavar="X", help="the discount (default for a maze: 1)")
    start = "a state's label, or ROW,COLUMN in a maze; repeat it for several"
    add("--start", action="append", metavar="STATE", help=start)

    add = parser.add_argument_group("maze").add_argument
    add("--format", metavar="NAME", help=f"{', '.join(FORMATS)} (default: by the extension)")
    add("--finish", action="append", metavar="ROW,COLUMN", help="in place of the map's own")
    for name, meaning in _CHANCE_AND_REWARDS.items():
        add(flag(name), type=values.number, metavar="X", help=meaning)
    for name in _SWAPS if swaps else ():
        add(flag(name), type=values.count, metavar="N", help="when the E and T cells change")


def problem_from(args: argparse.Namespace) -> rl.Problem:
    if args.mdp is None and args.gym is None:
        return _maze(args)
    source = "--mdp" if args.gym is None else "--gym"
    refuse(given(args, _MAZE_ONLY), f"to {source}, only to a maze")
    if args.gamma is None:
        raise ValueError(f"{source} needs a discount: pass --gamma")
    if args.gym is not None:
        refuse(given(args, ["start"]), "to --gym, which has its own")
        return gym.table(args.gym, args.gamma)
    starts = dict.fromkeys(args.start or ())
    with compiling():
        start = {label: 1 / len(starts) for label in starts} or None
        return rl.load_mdp(args.mdp, gamma=args.gamma, start=start)


def _maze(args: argparse.Namespace) -> rl.Maze:
    rules = given(args, ("gamma", *_MAZE_ONLY))
    for name, cells in given(args, ("start", "finish")).items():
        rules[name] = [values.cell(text) for text in cells]
    maze = rl.load_maze(DEFAULT_MAZE if args.map is None else args.map, **rules)
    if not (maze.tiles == Tile.HOLE).any():
        refuse(given(args, ["hole_reward"]), "to a maze with no hole")
    return maze
