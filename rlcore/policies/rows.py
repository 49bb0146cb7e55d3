"""Read one state's action values, which may be the mean of two tables' rows."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlcore.arrays import Row
from rlcore.jit import generic, kernel, u64

ILLEGAL = float("-inf")  # The value of an illegal action, so that no maximum needs a mask.
LOWEST = -1.7976931348623157e308  # Every legal action is worth at least this.


class MeanRow(NamedTuple):
    """The mean of two rows, worked out as it is read, so that nothing is allocated."""

    first: Row
    second: Row


@generic
def width(row: Any) -> int:
    """The number of actions."""
    return len(row)


@generic
def entry(row: Any, action: int) -> float:
    """An action's value."""
    return row[u64(action)]


@width.register(MeanRow)
def _mean_width(row: MeanRow) -> int:
    return len(row.first)


@entry.register(MeanRow)
def _mean_entry(row: MeanRow, action: int) -> float:
    return (row.first[u64(action)] + row.second[u64(action)]) / 2


@kernel
def maximum(row: Any) -> float:
    """The value of the best action."""
    best = entry(row, 0)
    for a in range(1, width(row)):
        value = entry(row, a)
        best = value if value > best else best
    return best


@kernel
def argmax(row: Any) -> int:
    """The first of the best actions."""
    best, action = entry(row, 0), 0
    for a in range(1, width(row)):
        value = entry(row, a)
        action = a if value > best else action
        best = value if value > best else best
    return action


@kernel
def count_from(row: Any, floor: float) -> int:
    """How many actions are worth at least `floor`."""
    count = 0
    for a in range(width(row)):
        count += entry(row, a) >= floor
    return count


@kernel
def nth_from(row: Any, floor: float, n: int) -> int:
    """Number n, from 0, of the actions worth at least `floor`. It has no branch to mispredict."""
    action, count = 0, 0
    for a in range(width(row) - 1):
        count += entry(row, a) >= floor
        action += count <= n
    return action
