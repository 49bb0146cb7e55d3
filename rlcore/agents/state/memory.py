"""Operations on any agent's memory, seen as a tree of tuples with arrays at its leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from rlcore.agents.hooks import Scratch
from rlcore.agents.pile import Pile, size
from rlcore.agents.table import Table
from rlcore.arrays import Array
from rlcore.checks import MOST


def parts(memory: Any, kind: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The outermost parts of a kind, in order, each with a path such as "learner.table.q"."""
    if isinstance(memory, kind):
        yield path, memory
    elif isinstance(memory, tuple):
        for name, part in zip(_names(memory), memory, strict=True):
            yield from parts(part, kind, f"{path}.{name}" if path else name)


def replaced(memory: Any, kind: Any, change: Callable[[Any], Any]) -> Any:
    """The same tree with each outermost part of a kind changed."""
    if isinstance(memory, kind):
        return change(memory)
    if isinstance(memory, tuple):
        return tuple.__new__(type(memory), [replaced(part, kind, change) for part in memory])
    return memory


def _names(memory: tuple[Any, ...]) -> Any:
    return getattr(memory, "_fields", None) or map(str, range(len(memory)))


def tables(memory: Any) -> list[Table]:
    return [table for _, table in parts(memory, Table)]


def clone(memory: Any) -> Any:
    return replaced(memory, np.ndarray, copy_bytes)


def copy_bytes(array: Array) -> Array:
    """NumPy copies records field by field, which is several times slower."""
    return array.view(np.uint8).copy().view(array.dtype) if array.dtype.names else array.copy()


def bytes_in(memory: Any) -> int:
    if isinstance(memory, tuple):
        return sum(map(bytes_in, memory))
    return memory.nbytes if isinstance(memory, np.ndarray) else 0


def room(pile: Pile) -> int:
    """How many more real steps a pile can surely take."""
    return MOST if len(pile.items) >= pile.limit else len(pile.items) - size(pile)


def with_room(memory: Any, steps: int) -> Any:
    """The memory, with its piles enlarged where they could not take so many more real steps."""

    def enlarged(pile: Pile) -> Pile:
        if room(pile) >= steps:
            return pile
        items = np.zeros(min(pile.limit, size(pile) * 3 // 2 + steps), pile.items.dtype)
        items[: size(pile)] = pile.items[: size(pile)]
        return pile._replace(items=items)

    return replaced(memory, Pile, enlarged)


def contents(memory: Any, n_states: int) -> dict[str, Array]:
    """Views of all that a memory has learned, by path: no spare items or rows, and no settings."""
    memory = replaced(memory, Scratch, lambda _: None)
    memory = replaced(memory, Table, lambda table: table._replace(q=table.q[:n_states]))
    memory = replaced(memory, Pile, lambda pile: pile.items[: size(pile)])
    return dict(parts(memory, np.ndarray))


def filled(blank: Any, arrays: Mapping[str, Array]) -> Any:
    """A blank memory with `contents` copied into it, each from the start of its first axis."""
    leaf = Scratch | Pile | np.ndarray
    paths = iter([path for path, _ in parts(blank, leaf)])

    def fill(part: Any) -> Any:
        path = next(paths)
        if isinstance(part, Scratch):
            return part
        value = arrays[path]
        if isinstance(part, Pile):
            return Pile(np.array(value, part.items.dtype), np.array([len(value)]), part.limit)
        part[: len(value)] = value
        return part

    return replaced(blank, leaf, fill)
