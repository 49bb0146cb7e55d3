"""Mazes, models in files, and the textbook's problems, each of which is a function here."""

from rlcore.problems.carving import random_maze
from rlcore.problems.chains import gambler, maximization_bias, random_walk, worked_example
from rlcore.problems.csv_models import load_mdp
from rlcore.problems.formats import Tile
from rlcore.problems.gridworlds import (
    blocking_maze,
    cliff_walking,
    dyna_maze,
    grid_3x4,
    gridworld_4x4,
    gridworld_5x5,
    russell_norvig_grid,
    shortcut_maze,
    windy_grid,
)
from rlcore.problems.loading import load_maze, parse_maze, shipped_mazes
from rlcore.problems.maze import Maze
from rlcore.problems.tracks import load_racetrack, racetrack

__all__ = [
    "Maze",
    "Tile",
    "blocking_maze",
    "cliff_walking",
    "dyna_maze",
    "gambler",
    "grid_3x4",
    "gridworld_4x4",
    "gridworld_5x5",
    "load_maze",
    "load_mdp",
    "load_racetrack",
    "maximization_bias",
    "parse_maze",
    "racetrack",
    "random_maze",
    "random_walk",
    "russell_norvig_grid",
    "shipped_mazes",
    "shortcut_maze",
    "windy_grid",
    "worked_example",
]
