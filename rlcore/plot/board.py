"""Where a problem's states lie on a grid."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Bools, Floats, Ints
from rlcore.mdp import MDP
from rlcore.mdp.cells import Cells
from rlcore.problems import Maze, Tile


@attrs.frozen(eq=False)
class Board:
    """The states in view. Each array has one entry for each of them."""

    gap: str  # What to call a cell that is no state.
    rows: range
    columns: range
    states: Ints
    cells: Ints  # (states, 2): rows and columns.
    walled: Bools  # Open only in the maze's other phase.
    starts: Bools
    terminal: Bools
    finishes: Bools
    most_blocks: int = 600  # Along a side. More would have under two pixels each.

    @property
    def side(self) -> int:
        return max(len(self.rows), len(self.columns))

    @property
    def block(self) -> int:
        """How many cells along a side are drawn as one."""
        return -(-self.side // self.most_blocks)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns of blocks."""
        return -(-len(self.rows) // self.block), -(-len(self.columns) // self.block)

    @property
    def centres(self) -> Floats:
        """(states, 2): x and y."""
        return self.cells[:, ::-1].astype(np.float64)

    def means(self, values: Floats) -> Floats:
        """A grid of the mean of each block's finite values, or NaN where it has none."""
        finite, size = np.isfinite(values), self.shape[0] * self.shape[1]
        blocks = self._blocks()[finite]
        counts = np.bincount(blocks, minlength=size)
        sums = np.bincount(blocks, values[finite], size)
        return np.divide(sums, counts, np.full(size, np.nan), where=counts > 0).reshape(self.shape)

    def commonest(self, kinds: Ints) -> Ints:
        """A grid of the most common kind above 0 in each block, or 0 where it has none."""
        n_kinds, size = int(kinds.max()) + 1, self.shape[0] * self.shape[1]
        counts = np.bincount(self._blocks() * n_kinds + kinds, minlength=size * n_kinds)
        counts[::n_kinds] = 0
        return counts.reshape(*self.shape, n_kinds).argmax(axis=2)

    def _blocks(self) -> Ints:
        rows = (self.cells[:, 0] - self.rows.start) // self.block
        return rows * self.shape[1] + (self.cells[:, 1] - self.columns.start) // self.block


def board_of(problem: Maze | MDP, phase: int, window: Any) -> Board:
    cells = cells_of(problem)
    if isinstance(problem, Maze):
        rows, columns = map(range, problem.shape)
        places = cells[:, 0], cells[:, 1]
        walled, finishes = problem.walls[phase][places], problem.tiles[places] == Tile.FINISH
    else:
        rows, columns = (range(line.min(), line.max() + 1) for line in cells.T)
        walled = finishes = np.zeros(len(cells), np.bool_)
    starts = np.zeros(len(cells), np.bool_) if problem.start is None else problem.start > 0
    parts: list[Any] = [np.arange(len(cells)), cells, walled, starts, problem.terminal, finishes]
    if window is not None:
        rows, columns = _narrowed(rows, columns, window)
        inside = (cells >= (rows.start, columns.start)) & (cells < (rows.stop, columns.stop))
        parts = [part[inside.all(axis=1)] for part in parts]
        if not len(parts[0]):
            raise ValueError(f"the window {window} holds no state")
    return Board("wall" if isinstance(problem, Maze) else "not a state", rows, columns, *parts)


def cells_of(problem: Maze | MDP) -> Ints:
    """(S, 2): each state's row and column."""
    labels = problem.state_labels
    if isinstance(labels, Cells):
        return labels.array.astype(np.int64)
    for label in labels:
        if not (isinstance(label, tuple) and list(map(type, label)) == [int, int]):
            raise ValueError(
                "only a maze, or an MDP whose states are labelled (row, column), can be drawn "
                f"on a grid, and this has a state labelled {label!r}: pass a maze with the same "
                "states first, as in rl.plot.values(maze, run)"
            )
    return np.array(labels, np.int64)


def _narrowed(rows: range, columns: range, window: Any) -> tuple[range, ...]:
    if not (isinstance(window, tuple) and list(map(type, window)) == [slice, slice]):
        raise TypeError(f"window must be like np.s_[0:20, 30:70], not {checks.describe(window)}")
    if any(part.step not in (None, 1) for part in window):
        raise ValueError(f"a window cannot skip cells, as {window} does")
    return tuple(
        range(
            whole.start if part.start is None else max(whole.start, part.start),
            whole.stop if part.stop is None else min(whole.stop, part.stop),
        )
        for whole, part in zip((rows, columns), window, strict=True)
    )
