"""A maze: a map, its format and its rules."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Array, Bools, Floats, Ints, read_only
from rlcore.labels import Label, as_label
from rlcore.mdp import MDP, Problem
from rlcore.mdp.cells import Cell, Cells
from rlcore.problems.formats import FORMATS, MOVES, Tile, format_name
from rlcore.problems.grid import grid_outcomes
from rlcore.problems.maps import map_rows, map_text, symbol_codes
from rlcore.problems.rules import Rules

SWAP_EPISODE = 500  # The lecture's.
_SHOWN_IF_SET = "slip", "swap_at_episode", "swap_at_step"


@attrs.frozen(repr=False)
class Maze(Problem):
    """A grid world. Make one with `load_maze` or `parse_maze`.

    Its states are the cells that are open in any phase, row by row, labelled (row, column).
    Its models are built when first used.
    """

    rows: tuple[str, ...]  # The map's symbols, all rows of one length.
    format: str = attrs.field(converter=format_name)
    rules: Rules = attrs.field(validator=attrs.validators.instance_of(Rules))

    def __attrs_post_init__(self) -> None:
        if map_rows(self.to_text(), self.format) != self.rows:
            raise ValueError("rows must be a tuple of clean rows of one length: use parse_maze")
        for name, tile in ("start", Tile.START), ("finish", Tile.FINISH):
            if not (self.tiles == tile).any():
                symbol = FORMATS[self.format].symbols.get(tile)
                mark = f"mark one with {symbol!r}, or " if symbol else ""
                raise ValueError(f"the maze has no {name}: {mark}pass {name}=(row, column)")
        timed = (self.rules.swap_at_episode, self.rules.swap_at_step) != (None, None)
        if timed and not self.changes:
            raise ValueError("a time is given for the swap, but the maze has no E or T cell")
        if self.changes and not timed:
            rules = attrs.evolve(self.rules, swap_at_episode=SWAP_EPISODE)
            object.__setattr__(self, "rules", rules)

    @cached_property
    def tiles(self) -> Array:
        """(rows, columns) of `Tile`, with the rules' start and finish in place."""
        meanings = np.zeros(128, np.uint8)
        for tile, symbols in FORMATS[self.format].symbols.items():
            meanings[list(symbols.encode())] = tile
        tiles = meanings[symbol_codes(self.rows)]
        marks = {Tile.START: self.rules.start, Tile.FINISH: self.rules.finish}
        tiles[np.isin(tiles, [tile for tile, cells in marks.items() if cells])] = Tile.FLOOR
        for tile, cells in marks.items():
            for cell in cells or ():
                _mark(tiles, cell, tile)
        return read_only(tiles)

    @property
    def changes(self) -> bool:
        """Whether any wall comes or goes."""
        return bool(((self.tiles == Tile.CLOSES) | (self.tiles == Tile.OPENS)).any())

    @cached_property
    def walls(self) -> tuple[Bools, ...]:
        """A (rows, columns) mask for each phase."""
        closed = (Tile.OPENS, Tile.CLOSES) if self.changes else (Tile.WALL,)
        return tuple(read_only((self.tiles == Tile.WALL) | (self.tiles == t)) for t in closed)

    @cached_property
    def phases(self) -> tuple[MDP, ...]:
        labels = self.state_labels, self.action_labels
        return tuple(
            MDP(entries, self.n_actions, self.gamma, self.start, *labels)
            for entries in (
                grid_outcomes(self.tiles, w, self.moves, self.rules) for w in self.walls
            )
        )

    @property
    def swap(self) -> tuple[int, int]:
        episode, step = self.rules.swap_at_episode, self.rules.swap_at_step
        return checks.MOST if episode is None else episode, checks.MOST if step is None else step

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @cached_property
    def state_labels(self) -> Cells:
        return Cells(np.argwhere(self.tiles != Tile.WALL).astype(np.int32, order="C"))

    @property
    def cells(self) -> Ints:
        """(S, 2): each state's row and column."""
        return self.state_labels.array

    @property
    def action_labels(self) -> tuple[str, ...]:
        return FORMATS[self.format].actions + ("stay",) * self.rules.stay

    @property
    def moves(self) -> tuple[Cell, ...]:
        """Each action's step, as (rows down, columns right)."""
        return tuple(MOVES[action] for action in self.action_labels)

    @property
    def n_states(self) -> int:
        return len(self.state_labels)

    @property
    def n_actions(self) -> int:
        return len(self.action_labels)

    @property
    def gamma(self) -> float:
        return self.rules.gamma

    @cached_property
    def start(self) -> Floats:
        """(S,) probabilities, equal over the start cells."""
        starts = self.tiles[self.tiles != Tile.WALL] == Tile.START
        return read_only(starts / starts.sum())

    def state_index(self, label: Label | list[int]) -> int:
        """The index of the state at (row, column)."""
        cell = as_label(tuple(label) if isinstance(label, list) else label, "a state")
        if cell not in self.state_labels:
            raise ValueError(f"no state has the label {cell!r}: it is not an open (row, column)")
        return self.state_labels.index(cell)

    def to_text(self) -> str:
        """The map as a file of its format holds it. The rules are no part of that."""
        return map_text(self.rows, self.format)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON, from which `parse_maze(**data)` makes an equal maze."""
        return {"text": self.to_text(), "format": self.format, **attrs.asdict(self.rules)}

    def __repr__(self) -> str:
        height, width = self.shape
        rules = {name: getattr(self.rules, name) for name in _SHOWN_IF_SET}
        shown = "".join(f", {name}={value:g}" for name, value in rules.items() if value)
        sizes = f"{height}x{width} {self.format}, {self.n_states:,} states"
        return f"Maze({sizes}, gamma={self.gamma}{shown})"


def _mark(tiles: Array, cell: Cell, tile: Tile) -> None:
    name, (height, width) = tile.name.lower(), tiles.shape
    if cell[0] >= height or cell[1] >= width:
        raise ValueError(f"{name} {cell} is outside the maze's {height} rows and {width} columns")
    if tiles[cell] != Tile.FLOOR:
        found = Tile(tiles[cell])
        what = "a wall that changes" if found in (Tile.CLOSES, Tile.OPENS) else found.name.lower()
        raise ValueError(f"{name} {cell} must be on plain floor, but that cell is: {what}")
    tiles[cell] = tile
