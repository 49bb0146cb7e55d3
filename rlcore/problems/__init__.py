"""Mazes, models in files, and the textbook's problems, each of which is a function here."""

from rlcore.problems.formats import Tile
from rlcore.problems.loading import load_maze, parse_maze, shipped_mazes
from rlcore.problems.maze import Maze

__all__ = ["Maze", "load_maze", "parse_maze"]
