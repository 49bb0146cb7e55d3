"""The one model of moving on a grid, which every maze format shares."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rlcore.arrays import Array, Bools, Floats
from rlcore.mdp.cells import Cell
from rlcore.mdp.outcomes import Outcomes, offsets_of
from rlcore.problems.formats import COMPASS, MOVES, Tile
from rlcore.problems.rules import Rules


def ends_episode(tiles: Array) -> Bools:
    return (tiles == Tile.FINISH) | (tiles == Tile.HOLE)


def headings(move: Cell, slip: float) -> list[tuple[float, Cell]]:
    """The chances of going as meant and to each side. Staying never slips."""
    down, right = move
    if move == (0, 0):
        return [(1.0, move)]
    chances = [(1 - slip, move), (slip / 2, (-right, down)), (slip / 2, (right, -down))]
    return [(chance, heading) for chance, heading in chances if chance > 0]


def grid_outcomes(tiles: Array, walls: Bools, moves: Sequence[Cell], rules: Rules) -> Outcomes:
    """Outcomes over the cells that are not `Tile.WALL`, while `walls` stand."""
    states = tiles != Tile.WALL
    live, state_tiles = states & ~ends_episode(tiles), tiles[states]
    choices = [headings(move, rules.slip) for move in moves]
    chances, ways = zip(*(way for choice in choices for way in choice), strict=True)
    numbers = (states.cumsum(dtype=np.uint32) - np.uint32(1)).reshape(tiles.shape)
    next_states = np.empty((np.count_nonzero(live), len(ways)), np.uint32)
    rewards = np.empty(next_states.shape)
    passage = _Passage(tiles, walls)
    for column, way in enumerate(ways):
        allowed = passage.allows(way)
        next_states[:, column] = reached = np.where(allowed, _beyond(numbers, way), numbers)[live]
        rewards[:, column] = _pay(way, rules)[state_tiles[reached]]
    counts = live[states][:, None] * np.array([len(choice) for choice in choices], np.uint8)
    return Outcomes(
        offsets_of(counts),
        next_states.ravel(),
        np.tile(chances, len(next_states)),
        rewards.ravel(),
        np.zeros(rewards.size, np.bool_),
        np.zeros(0),
    )


class _Passage:
    """Says from which cells a move gets through."""

    def __init__(self, tiles: Array, walls: Bools) -> None:
        water = tiles == Tile.WATER
        way_out = np.any([_beyond(~walls, MOVES[name]) for name in COMPASS], axis=0)
        # (From these cells, those can be entered.) The last frees an agent deep in a new wall.
        self._rights = (
            (~walls, ~walls & ~water),
            (water | walls, ~walls),
            (walls & ~way_out, tiles != Tile.WALL),
        )

    def allows(self, move: Cell) -> Bools:
        """A diagonal cuts no corner: both cells beside it must be open too."""
        down, right = move
        steps = {move, (down, 0), (0, right)} if down and right else {move}
        return np.all([self._enters(step) for step in steps], axis=0)

    def _enters(self, step: Cell) -> Bools:
        return np.any([here & _beyond(there, step) for here, there in self._rights], axis=0)


def _beyond(grid: Array, move: Cell) -> Array:
    """What lies one move on from each cell, with zeros past the edge."""
    (height, width), (down, right) = grid.shape, move
    return np.pad(grid, 1)[1 + down : 1 + down + height, 1 + right : 1 + right + width]


def _pay(move: Cell, rules: Rules) -> Floats:
    """A move's reward, by the tile on which it lands."""
    pay = np.full(len(Tile), rules.step_reward * (math.sqrt(2) if all(move) else 1.0))
    for tile, reward in (Tile.FINISH, rules.finish_reward), (Tile.HOLE, rules.hole_reward):
        if reward is not None:
            pay[tile] = reward
    return pay
