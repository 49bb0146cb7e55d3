"""A maze as text, with one character for each cell."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.arrays import Array
from rlcore.problems import Maze, Tile

ARROWS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "up-left": "↖",
    "up-right": "↗",
    "down-left": "↙",
    "down-right": "↘",
    "stay": "·",
}
WALKER, NO_WAY_OUT = "●", "x"
_MARKS = {Tile.START: "S", Tile.FINISH: "F", Tile.HOLE: "H", Tile.WATER: "~"}


def canvas(maze: Maze, phase: int) -> Array:
    """(rows, columns) of characters."""
    cells = np.array([_MARKS.get(tile, " ") for tile in Tile])[maze.tiles]
    cells[maze.walls[phase]] = "█"
    return cells


def draw_actions(cells: Array, maze: Maze, states: Any, actions: Any) -> None:
    arrows = np.array([ARROWS[name] for name in maze.action_labels])
    cells[*maze.cells[states].T] = arrows[actions]


def lines(cells: Array) -> list[str]:
    return ["".join(row) for row in cells.tolist()]
