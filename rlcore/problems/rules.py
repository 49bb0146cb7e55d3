"""What a maze's map leaves unsaid: the discount, slipping, the swap and the rewards."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from rlcore import checks
from rlcore.checks import setting
from rlcore.mdp.cells import Cell


def _cells(name: str, value: Any) -> tuple[Cell, ...]:
    """Cells in reading order, from one (row, column) or several."""
    items = list(value) if _is_list(value) else []
    cells = [tuple(item) for item in items] if all(map(_is_list, items)) else [tuple(items)]
    if not cells or any(len(cell) != 2 for cell in cells):
        kind = ValueError if _is_list(value) else TypeError
        raise kind(f"{name} must be (row, column) or a list of these, not {checks.describe(value)}")
    row, column = f"the row of {name}", f"the column of {name}"
    return tuple(sorted({(checks.integer(row, r), checks.integer(column, c)) for r, c in cells}))


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


@attrs.frozen(kw_only=True)
class Rules:
    """The keywords of `load_maze` and `parse_maze`. Each format has defaults of its own.

    `slip` is the whole chance of going sideways, half to each side. A step pays `step_reward`
    for each unit of its length. One into a finish or a hole pays `finish_reward` or `hole_reward`
    instead, unless that is None. `stay` adds a last action that goes nowhere. `start` and
    `finish` take the place of those on the map.
    """

    gamma: float = setting(checks.number, 0, 1, default=1.0)
    slip: float = setting(checks.number, 0, 1, default=0.0)
    step_reward: float = setting(checks.number, default=-1.0)
    finish_reward: float | None = setting(checks.number, default=None)
    hole_reward: float | None = setting(checks.number, default=None)
    stay: bool = setting(checks.flag, default=False)
    swap_at_episode: int | None = setting(checks.integer, default=None)
    swap_at_step: int | None = setting(checks.integer, default=None)
    start: tuple[Cell, ...] | None = setting(_cells, default=None)
    finish: tuple[Cell, ...] | None = setting(_cells, default=None)

    def __attrs_post_init__(self) -> None:
        if self.swap_at_episode is not None and self.swap_at_step is not None:
            raise ValueError("give swap_at_episode or swap_at_step, not both")


def make_rules(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Rules:
    known = attrs.fields_dict(Rules)
    if unknown := sorted(given.keys() - known.keys()):
        raise TypeError(f"unknown rule {unknown[0]!r}: choose from {', '.join(known)}")
    return Rules(**{**defaults, **given})
