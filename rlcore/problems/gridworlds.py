"""The textbooks' grids. States are (row, column) from the top left, and moves have their names.

Figures and examples are those of Sutton and Barto, Reinforcement Learning, second edition.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import product
from typing import Any, TypeAlias

from rlcore import checks
from rlcore.mdp import MDP
from rlcore.mdp.cells import Cell
from rlcore.problems.formats import COMPASS, MOVES
from rlcore.problems.grid import headings
from rlcore.problems.loading import parse_maze
from rlcore.problems.maps import check_shape
from rlcore.problems.maze import Maze

_Outcomes: TypeAlias = list[tuple[float, Cell, float, bool]]

_DYNA_RULES: dict[str, Any] = {
    "gamma": 0.95,
    "step_reward": 0.0,
    "finish_reward": 1.0,
    "stay": False,
}


def grid_3x4(*, gamma: float = 0.9, step_reward: float = 0.0, slip: float = 0.2) -> MDP:
    """The 3×4 grid, with a wall at (1, 1), and an "exit" that pays 1 at (0, 3) and -1 at (1, 3)."""
    cells, prizes = _cells(3, 4, without=[(1, 1)]), {(0, 3): 1.0, (1, 3): -1.0}
    slip = checks.number("slip", slip, 0, 1)

    def outcomes(cell: Cell, move: Cell) -> _Outcomes:
        ways = headings(move, slip)
        return [(p, _moved(cell, way, cells), step_reward, False) for p, way in ways]

    exits = {cell: {"exit": [(1.0, cell, prize, True)]} for cell, prize in prizes.items()}
    return MDP.from_table(_table(cells, outcomes) | exits, gamma=gamma, start=(2, 0))


def russell_norvig_grid() -> MDP:
    """The 3×4 grid as Russell and Norvig have it: no discount, and -0.04 a step."""
    return grid_3x4(gamma=1.0, step_reward=-0.04)


def gridworld_5x5(*, gamma: float = 0.9) -> MDP:
    """Figure 3.2. Any move from (0, 1) pays 10 and from (0, 3) pays 5, and jumps down the grid.

    A bump into the edge pays -1. It never ends, and it starts anywhere.
    """
    cells, jumps = _cells(5, 5), {(0, 1): ((4, 1), 10.0), (0, 3): ((2, 3), 5.0)}

    def outcomes(cell: Cell, move: Cell) -> _Outcomes:
        reached = _moved(cell, move, cells)
        reached, reward = jumps.get(cell, (reached, -1.0 if reached == cell else 0.0))
        return [(1.0, reached, reward, False)]

    return MDP.from_table(_table(cells, outcomes), gamma=gamma, start=dict.fromkeys(cells, 1 / 25))


def gridworld_4x4(**rules: Any) -> Maze:
    """Figure 4.1. Every step pays -1 until one of two opposite corners. It starts anywhere else."""
    return parse_maze("FSSS\nSSSS\nSSSS\nSSSF", **{"finish_reward": None, "stay": False, **rules})


def cliff_walking(*, gamma: float = 1.0) -> MDP:
    """Example 6.6. A step pays -1, but one over the cliff pays -100 and leads back to the start.

    No step begins in the cliff's ten cells, so they are not states.
    """
    start, goal, cliff = (3, 0), (3, 11), [(3, column) for column in range(1, 11)]
    grid = _cells(4, 12)

    def outcomes(cell: Cell, move: Cell) -> _Outcomes:
        reached = _moved(cell, move, grid)
        return [(1.0, start, -100.0, False) if reached in cliff else (1.0, reached, -1.0, False)]

    table: dict[Cell, Any] = _table(_cells(4, 12, without=cliff), outcomes) | {goal: {}}
    return MDP.from_table(table, gamma=gamma, start=start)


def windy_grid(*, gamma: float = 1.0) -> MDP:
    """Example 6.5. The wind of the column that a step leaves blows it upwards. A step pays -1."""
    wind = 0, 0, 0, 1, 1, 1, 2, 2, 1, 0

    def outcomes(cell: Cell, move: Cell) -> _Outcomes:
        row, column = cell[0] + move[0] - wind[cell[1]], cell[1] + move[1]
        return [(1.0, (min(max(row, 0), 6), min(max(column, 0), 9)), -1.0, False)]

    table: dict[Cell, Any] = _table(_cells(7, 10), outcomes) | {(3, 7): {}}
    return MDP.from_table(table, gamma=gamma, start=(3, 0))


def dyna_maze(scale: int | tuple[int, int] = 1, **rules: Any) -> Maze:
    """Figure 8.2. The goal pays 1, steps are free, and gamma is 0.95.

    For Example 8.4, each cell becomes a block of `scale` by `scale`, or of (rows, columns). The
    start is the top left cell of its block, and the goal is the whole of its own.

    >>> [dyna_maze(scale).n_states for scale in (1, (1, 2), 4)]
    [47, 94, 752]
    """
    down, across = scale if isinstance(scale, tuple) else (scale, scale)
    down, across = checks.integer("scale", down, 1), checks.integer("scale", across, 1)
    check_shape(6 * down, 9 * across)
    rows = "       WF", "  W    W ", "  W    W ", "  W      ", "     W   ", "         "
    scaled = ["".join(symbol * across for symbol in row) for row in rows for _ in range(down)]
    scaled[2 * down] = "S" + scaled[2 * down][1:]
    return parse_maze("\n".join(scaled), **_DYNA_RULES | rules)


def blocking_maze(**rules: Any) -> Maze:
    """Figure 8.4. At step 1,000 the gap in the wall moves from the right end to the left."""
    return _maze_with_barrier("TWWWWWWWE", 1000, rules)


def shortcut_maze(**rules: Any) -> Maze:
    """Figure 8.5. At step 3,000 a second gap opens, at the wall's right end."""
    return _maze_with_barrier(" WWWWWWWT", 3000, rules)


def _maze_with_barrier(barrier: str, swap_at_step: int, rules: dict[str, Any]) -> Maze:
    rows = "        F", "", "", barrier, "", "   S"
    swap: dict[str, Any] = {} if "swap_at_episode" in rules else {"swap_at_step": swap_at_step}
    return parse_maze("\n".join(rows), **_DYNA_RULES | swap | rules)


def _cells(height: int, width: int, without: Collection[Cell] = ()) -> list[Cell]:
    return [cell for cell in product(range(height), range(width)) if cell not in without]


def _moved(cell: Cell, move: Cell, cells: list[Cell]) -> Cell:
    reached = cell[0] + move[0], cell[1] + move[1]
    return reached if reached in cells else cell


def _table(cells: list[Cell], outcomes: Callable[[Cell, Cell], _Outcomes]) -> dict[Any, Any]:
    return {cell: {name: outcomes(cell, MOVES[name]) for name in COMPASS} for cell in cells}
