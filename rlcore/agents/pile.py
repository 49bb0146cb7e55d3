"""A list that compiled code can add to without allocating."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlcore.arrays import Array, Ints
from rlcore.jit import i64, kernel, u64


class Pile(NamedTuple):
    """Room is made between compiled calls, on one promise: a real step adds at most one item."""

    items: Array
    used: Ints  # (1,)
    limit: int  # The most items that it can ever hold.


def empty_pile(dtype: Any, limit: int = 2**62) -> Pile:
    return Pile(np.zeros(0, dtype), np.zeros(1, np.int64), limit)


def record(**fields: Any) -> np.dtype[Any]:
    """The dtype of items with named fields.

    When a run is loaded, fields called `state`, `next_state` and `action` are checked as indices.
    """
    return np.dtype(list(fields.items()), align=True)


@kernel
def size(pile: Pile) -> int:
    return i64(pile.used[0])


@kernel
def push(pile: Pile) -> Any:
    """Add a record and return it. Set every field, for it holds what was there before."""
    pile.used[0] += 1
    return pile.items[u64(pile.used[0] - 1)]


@kernel
def cut(pile: Pile, count: int) -> None:
    """Keep only the first `count` items."""
    pile.used[0] = count
