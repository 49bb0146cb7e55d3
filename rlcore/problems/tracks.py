"""The racetrack of Sutton and Barto's Exercise 5.12 and Example 8.6, on any map."""

from __future__ import annotations

import functools
from typing import Any, TypeAlias

from rlcore import checks
from rlcore.mdp import MDP
from rlcore.problems.maps import MAX_TEXT, numbered_lines, symbol_rows
from rlcore.problems.text import PathLike, naming, read_text

Car: TypeAlias = tuple[int, int, int, int]  # Row, column, speed up and speed to the right.

MAX_TRACK_CELLS = 10_000
MAX_STARTS = 50  # Each crash has an outcome for each of them.
TOP_SPEED = 4
PUSHES = tuple((up, right) for up in (-1, 0, 1) for right in (-1, 0, 1))

RIGHT_TURN = """\
########...........F
######.............F
#####..............F
####...............F
###................F
###..........#######
##..........########
##.........#########
#.........##########
#.........##########
#........###########
.........###########
.........###########
.........###########
#........###########
#........###########
##.......###########
##.......###########
###......###########
###......###########
###......###########
###SSSSSS###########
"""


def racetrack(text: str = RIGHT_TURN, *, noise: float = 0.1, gamma: float = 1.0) -> MDP:
    """A race on a map of "#" for off the track, "." for track, "S" for starts and "F" for finishes.

    A state is (row, column, speed up, speed right), and an action adds -1, 0 or 1 to each speed.
    Speeds stay from 0 to 4, and may not both be 0. With chance `noise` the action has no effect.
    A car that leaves the track goes back to a start, at rest. Every step pays -1.

    >>> racetrack("S.F").state_labels
    ((0, 0, 0, 0), (0, 1, 0, 1), (0, 2, 0, 0))
    """
    if checks.number("noise", noise, 0, 1) == 1:
        raise ValueError("noise must be below 1, or the car never moves")
    track = _Track(symbol_rows(numbered_lines(text), "#.SF"), float(noise))
    starts = dict.fromkeys(track.starts, 1 / len(track.starts))
    mdp = MDP.from_table(track.choices, gamma=gamma, start=starts)
    if not mdp.terminal.any():
        raise ValueError("no finish can be reached: a car moves only up and to the right")
    return mdp


def load_racetrack(path: PathLike, *, noise: float = 0.1, gamma: float = 1.0) -> MDP:
    """`racetrack` on the map in a file."""
    with naming(path):
        return racetrack(read_text(path, MAX_TEXT), noise=noise, gamma=gamma)


class _Track:
    def __init__(self, rows: tuple[str, ...], noise: float) -> None:
        if len(rows) * len(rows[0]) > MAX_TRACK_CELLS:
            raise ValueError(f"the track is past the limit of {MAX_TRACK_CELLS:,} cells")
        self._noise, self._drive = noise, functools.cache(self._drive_once)
        self._symbols = {(r, c): x for r, row in enumerate(rows) for c, x in enumerate(row)}
        self.starts = [(*cell, 0, 0) for cell, symbol in self._symbols.items() if symbol == "S"]
        for name, symbol in ("start", "S"), ("finish", "F"):
            if symbol not in self._symbols.values():
                raise ValueError(f"the track has no {name}: mark one with {symbol!r}")
        if len(self.starts) > MAX_STARTS:
            raise ValueError(f"{len(self.starts)} starts are past the limit of {MAX_STARTS}")

    def choices(self, car: Car) -> dict[tuple[int, int], list[Any]]:
        """Every push, with no outcome for one that the speeds do not allow."""
        row, column, up, right = car
        coasting = self._outcomes(car, self._noise)
        choices: dict[tuple[int, int], list[Any]] = {push: [] for push in PUSHES}
        for push in PUSHES:
            speeds = up + push[0], right + push[1]
            if min(speeds) >= 0 and 0 < max(speeds) <= TOP_SPEED:
                choices[push] = self._outcomes((row, column, *speeds), 1 - self._noise) + coasting
        return choices

    def _outcomes(self, car: Car, chance: float) -> list[tuple[float, Car, float, bool]]:
        cars = self._drive(car) if chance else []
        return [(chance / len(cars), c, -1.0, self._symbols[c[:2]] == "F") for c in cars]

    def _drive_once(self, car: Car) -> list[Car]:
        """Where the car may be after one step. It passes the cells nearest to a straight line."""
        row, column, up, right = car
        n = max(up, right)
        for i in range(1, n + 1):
            cell = row - (2 * i * up + n) // (2 * n), column + (2 * i * right + n) // (2 * n)
            symbol = self._symbols.get(cell, "#")
            if symbol == "#":
                return self.starts
            if symbol == "F":
                return [(*cell, 0, 0)]
        return [(row - up, column + right, up, right)]
