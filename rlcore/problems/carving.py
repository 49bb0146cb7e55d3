"""Random mazes."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Array
from rlcore.jit import compiled, i64
from rlcore.problems.loading import parse_maze
from rlcore.problems.maps import check_shape
from rlcore.problems.maze import Maze
from rlcore.random import Key, bits_of, draws

_WALL, _FLOOR = ord("W"), ord(" ")


def random_maze(key: Key, height: int, width: int, *, loops: float = 0.0, **rules: Any) -> Maze:
    """A W/S/F maze of this shape, from the top left to the bottom right, carved depth first.

    One path joins any two cells, until each inner wall between two corridors is opened with the
    chance `loops`. An even side has a thicker outer wall. The rules are those of `parse_maze`.

    >>> from rlcore import key
    >>> random_maze(key(0), 21, 41)
    Maze(21x41 wsf, 399 states, gamma=1.0)
    """
    height, width = checks.integer("height", height, 3), checks.integer("width", width, 3)
    check_shape(height, width)
    if max(height, width) < 5:
        raise ValueError("a maze needs a height or a width of at least 5, for a start and a finish")
    grid = np.full((height, width + 1), _WALL, np.uint8)
    rooms = np.zeros(((height - 1) // 2, (width - 1) // 2), np.int32)
    _carve(grid, rooms, checks.number("loops", loops, 0, 1), bits_of(key))
    grid[1, 1], grid[2 * rooms.shape[0] - 1, 2 * rooms.shape[1] - 1] = b"SF"
    grid[:, -1] = ord("\n")
    return parse_maze(grid.tobytes().decode(), **rules)


@compiled()
def _carve(grid: Array, parents: Array, loops: float, key: draws.Bits) -> None:
    """Room (r, c) is cell (2r + 1, 2c + 1). `parents` leads back along the way that was come."""
    height, width = parents.shape
    room, draw, parents[0, 0], grid[1, 1] = 0, 0, -1, _FLOOR
    while room >= 0:
        row, column = divmod(room, width)
        room, options = i64(parents[row, column]), 0
        for r, c in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if 0 <= r < height and 0 <= c < width and grid[2 * r + 1, 2 * c + 1] == _WALL:
                options, draw = options + 1, draw + 1
                if draws.below(draws.fold_in(key, draw), options) == 0:  # Reservoir sampling.
                    room = r * width + c
        if options:
            r, c = divmod(room, width)
            grid[2 * r + 1, 2 * c + 1] = grid[row + r + 1, column + c + 1] = _FLOOR
            parents[r, c] = row * width + column
    for r in range(1, 2 * height):
        for c in range(1 + r % 2, 2 * width, 2):
            draw += 1
            if draws.uniform(draws.fold_in(key, draw)) < loops:
                grid[r, c] = _FLOOR
