"""Which of Gymnasium's spaces are tabular, and which labels lie in them."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces

from rlcore.labels import Label

#: Shaped like a label, with a range in place of each number. A string stands for itself.
Pattern: TypeAlias = "range | str | tuple[Pattern, ...]"

MAX_NUMBERS = 1024  # In one array of an observation. A larger one is a picture, not a state.


def actions_in(space: spaces.Space[Any]) -> range:
    if not isinstance(space, spaces.Discrete):
        raise ValueError(
            f"the action space must be Discrete, not {_brief(space)}: discretize it, as with "
            "gymnasium.wrappers.DiscretizeAction or TransformAction"
        )
    return _numbers_in(space)


def pattern_of(space: spaces.Space[Any]) -> Pattern:
    """The labels of a space's observations.

    >>> pattern_of(spaces.Dict(fuel=spaces.Discrete(3, start=1), lamps=spaces.MultiBinary(2)))
    (('fuel', range(1, 4)), ('lamps', (range(0, 2), range(0, 2))))
    """
    if isinstance(space, spaces.Discrete):
        return _numbers_in(space)
    if isinstance(space, spaces.Tuple):
        return tuple(map(pattern_of, space.spaces))
    if isinstance(space, spaces.Dict):
        return tuple((str(name), pattern_of(space[name])) for name in sorted(space, key=str))
    if (bounds := _bounds(space)) and bounds[0].size <= MAX_NUMBERS:
        return _ranges(bounds[0].tolist(), bounds[1].tolist())
    raise ValueError(
        f"observations in {_brief(space)} do not fit a table: discretize them, as with "
        "gymnasium.wrappers.DiscretizeObservation or TransformObservation"
    )


def fits(label: Label, pattern: Pattern) -> bool:
    if isinstance(pattern, range):
        return isinstance(label, int) and label in pattern
    if isinstance(pattern, tuple) and isinstance(label, tuple):
        return len(label) == len(pattern) and all(map(fits, label, pattern))
    return label == pattern


def gives_labels(space: spaces.Space[Any]) -> bool:
    """Whether its observations are labels as they stand, with no array or dict in them."""
    if isinstance(space, spaces.Tuple):
        return all(map(gives_labels, space.spaces))
    return isinstance(space, spaces.Discrete)


def _numbers_in(space: spaces.Discrete[Any]) -> range:
    return range(int(space.start), int(space.start) + int(space.n))


def _bounds(space: spaces.Space[Any]) -> tuple[Any, Any] | None:
    """The least and the greatest array of a space of integer arrays."""
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + (space.nvec - 1)
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, int), np.ones(space.shape, int)
    if isinstance(space, spaces.Box) and space.low.dtype.kind in "biu":
        return space.low, space.high
    return None


def _ranges(low: Any, high: Any) -> Pattern:
    return tuple(map(_ranges, low, high)) if isinstance(low, list) else range(low, high + 1)


def _brief(space: spaces.Space[Any]) -> str:
    """A Box's repr lists its bounds, over many lines."""
    kind = type(space).__name__
    return f"a {kind} of {space.dtype} with shape {space.shape}" if space.shape else f"a {kind}"
