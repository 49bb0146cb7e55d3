"""(row, column) labels, held in one array so that a large maze needs no Python object per cell."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import attrs
import numpy as np

from rlcore.arrays import Frozen, Ints, read_only
from rlcore.labels import Label

Cell: TypeAlias = tuple[int, int]

_BLOCK = 4096  # Cells turned into tuples at a time.
_SHOWN = 1000  # A longer sequence prints only its ends.


@attrs.frozen(eq=False, repr=False)
class Cells(Frozen, Sequence[Cell]):
    """Cells in reading order. It compares, hashes and prints as the tuple of them would.

    >>> cells = Cells(np.array([[0, 1], [2, 0]]))
    >>> cells, cells.index((2, 0))
    (((0, 1), (2, 0)), 1)
    """

    array: Ints = attrs.field(converter=read_only)  # (S, 2)

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, where: Any) -> Any:
        found = self.array[where].tolist()
        return tuple(map(tuple, found) if isinstance(where, slice) else found)

    def __iter__(self) -> Iterator[Cell]:
        for first in range(0, len(self), _BLOCK):
            yield from self[first : first + _BLOCK]

    def __contains__(self, cell: object) -> bool:
        return self._position(cell) is not None

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        position = self._position(value)
        if position is None or position not in range(len(self))[start:stop]:
            raise ValueError(f"{value!r} is not among the cells")
        return position

    def _position(self, cell: Any) -> int | None:
        try:
            position = bisect_left(self, cell)
        except TypeError:
            return None
        return position if self[position : position + 1] == (cell,) else None

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Cells):
            return np.array_equal(self.array, other.array)
        return self[:] == tuple(other) if isinstance(other, tuple | list) else NotImplemented

    def __hash__(self) -> int:
        return hash(self[:])

    def __repr__(self) -> str:
        if len(self) <= _SHOWN:
            return repr(self[:])
        return f"({self[0]}, {self[1]}, ..., {self[-2]}, {self[-1]})"


def compact(labels: Sequence[Label]) -> Sequence[Label]:
    """The one form of these labels, so that equal models have equal digests."""
    if all(type(label) is int and label == i for i, label in enumerate(labels)):
        return range(len(labels))
    cells: Any = labels
    if all(map(_is_cell, cells)) and all(a < b for a, b in pairwise(cells)):
        return Cells(np.array(cells, np.int32))
    return tuple(labels)


def _is_cell(label: Label) -> bool:
    if not isinstance(label, tuple) or len(label) != 2:
        return False
    return all(type(part) is int and 0 <= part < 2**31 for part in label)
