"""The maze formats: what each one's symbols mean, how it moves, and what it pays by default."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from typing import Any, NamedTuple

from rlcore import checks

MOVES = {
    "up": (-1, 0),
    "down": (1, 0),
    "left": (0, -1),
    "right": (0, 1),
    "up-left": (-1, -1),
    "up-right": (-1, 1),
    "down-left": (1, -1),
    "down-right": (1, 1),
    "stay": (0, 0),
}
COMPASS = ("up", "down", "left", "right")


class Tile(enum.IntEnum):
    """What a cell is, whatever its format calls it."""

    WALL = 0
    FLOOR = enum.auto()
    START = enum.auto()
    FINISH = enum.auto()
    HOLE = enum.auto()  # Ends the episode short of the finish.
    WATER = enum.auto()  # Entered only from other water.
    CLOSES = enum.auto()  # Floor that becomes wall at the swap.
    OPENS = enum.auto()  # Wall that becomes floor then.


class Format(NamedTuple):
    title: str
    extension: str
    symbols: Mapping[Tile, str]
    actions: tuple[str, ...]
    defaults: Mapping[str, Any]  # Where its rules differ from those of `Rules`.

    @property
    def alphabet(self) -> str:
        return "".join(self.symbols.values())


FORMATS = {
    "wsf": Format(
        "W/S/F",
        ".txt",
        {
            Tile.WALL: "W",
            Tile.FLOOR: " ",
            Tile.START: "S",
            Tile.FINISH: "F",
            Tile.CLOSES: "E",
            Tile.OPENS: "T",
        },
        COMPASS,
        {"finish_reward": 0.0, "stay": True},
    ),
    "frozenlake": Format(
        "FrozenLake",
        ".lake",
        {Tile.FLOOR: "F", Tile.START: "S", Tile.FINISH: "G", Tile.HOLE: "H"},
        ("left", "down", "right", "up"),
        {"slip": 2 / 3, "step_reward": 0.0, "finish_reward": 1.0, "hole_reward": 0.0},
    ),
    # As in Berkeley's search for the nearest food, which ignores capsules and ghosts.
    "pacman": Format(
        "Pacman",
        ".lay",
        {Tile.WALL: "%", Tile.FLOOR: " oG1234", Tile.START: "P", Tile.FINISH: "."},
        COMPASS,
        {},
    ),
    "movingai": Format(
        "MovingAI",
        ".map",
        {Tile.WALL: "@OT", Tile.FLOOR: ".GS", Tile.WATER: "W"},
        (*COMPASS, "up-left", "up-right", "down-left", "down-right"),
        {},
    ),
}


def format_name(name: Any) -> str:
    """The key in `FORMATS` for a name in any letter case."""
    if not isinstance(name, str):
        raise TypeError(f"format must be a name, not {checks.describe(name)}")
    if name.lower() not in FORMATS:
        raise ValueError(f"unknown format {name!r}: choose from {', '.join(FORMATS)}")
    return name.lower()
