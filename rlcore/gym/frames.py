"""A maze with its walker, as text and as an image."""

from __future__ import annotations

import numpy as np

from rlcore.arrays import Array
from rlcore.problems import Maze, Tile

IMAGE_SIDE = 512  # In pixels, unless the maze has more cells than that.
LARGEST_CELL = 48

_LOOKS = {
    Tile.WALL: ("#", (52, 58, 70)),
    Tile.START: ("S", (158, 202, 235)),
    Tile.FINISH: ("F", (0, 158, 115)),
    Tile.HOLE: ("H", (120, 40, 90)),
    Tile.WATER: ("~", (0, 114, 178)),
}
_FLOOR, _WALKER = (".", (244, 242, 236)), ("@", (230, 120, 0))
_SYMBOLS, _COLOURS = zip(*(_LOOKS.get(tile, _FLOOR) for tile in Tile), strict=True)


def text(maze: Maze, phase: int, state: int) -> str:
    """A line for each row, with @ for the walker."""
    cells = np.array(_SYMBOLS)[_tiles(maze, phase)]
    cells[*maze.cells[state]] = _WALKER[0]
    return "".join("".join(row) + "\n" for row in cells.tolist())


def image(maze: Maze, phase: int, state: int) -> Array:
    """(height, width, 3) bytes, with a disc for the walker."""
    side = min(LARGEST_CELL, max(1, IMAGE_SIDE // max(maze.shape)))
    pixels = np.array(_COLOURS, np.uint8)[_tiles(maze, phase)].repeat(side, 0).repeat(side, 1)
    top, left = maze.cells[state] * side
    offsets = np.arange(side) - (side - 1) / 2
    disc = np.hypot(offsets[:, None], offsets) <= 0.4 * side
    pixels[top : top + side, left : left + side][disc] = _WALKER[1]
    return pixels


def _tiles(maze: Maze, phase: int) -> Array:
    return np.where(maze.walls[phase], Tile.WALL, maze.tiles)
