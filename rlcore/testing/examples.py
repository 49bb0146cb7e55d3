"""The inputs of a checked function: how they are drawn, shown and made simpler."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any, Self

import attrs
import numpy as np

from rlcore.arrays import Floats, Frozen

ROUNDING = 2.0**-21  # Four of float32's last places, as a share of the numbers involved.

# Least and greatest numerator, and denominator. Distinct values stay distinct in float32.
_RANGES = (
    (-1, 1, 1),
    (-3, -1, 2),
    (1, 3, 1),
    (-100, 100, 10),
    (-100, -1, 10),
    (1, 100, 10),
    (-999, 999, 100_000),
    (-999, 999, 0.01),
    (-999, -1, 0.01),
)


class Example(Frozen):
    """The arguments of one call, in order."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        """Each array comes as a writable copy, so that `fn(*example)` can be called again."""
        for value in self._arguments().values():
            yield value.copy() if isinstance(value, np.ndarray) else value

    def __str__(self) -> str:
        return "\n".join(f"{name} = {show(value)}" for name, value in self._arguments().items())

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__match_args__}  # type: ignore[attr-defined]

    @property
    def size(self) -> int:
        return sum(value.size for value in self if isinstance(value, np.ndarray))

    @property
    def answer_shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def simpler(self) -> Iterator[Self]:
        """Inputs that are one step simpler, the boldest steps first."""
        raise NotImplementedError

    def but(self, **changes: Any) -> Self:
        return attrs.evolve(self, **changes)  # type: ignore[misc]


def show(value: Any) -> str:
    """Numbers without the noise of their last digits, and arrays as nested lists."""
    if isinstance(value, np.ndarray) and value.ndim:
        return f"[{', '.join(map(show, value))}]"
    return f"{value + 0.0:.9g}" if isinstance(value, float) else repr(value)


def draw_values(random: Random, *shape: int) -> Floats:
    """Values that are full of ties, or all negative, or tiny, or large, or none of these."""
    least, greatest, denominator = random.choice(_RANGES)
    numerators = random.choices(range(least, greatest + 1), k=int(np.prod(shape)))
    return np.reshape(numerators, shape) / denominator


def simpler_numbers(
    number: float, plain: tuple[float, ...] = (0, 1, -1, 2, -2, 0.5, -0.5)
) -> list[float]:
    """The plain numbers that are listed before this one."""
    return [float(x) for x in (plain[: plain.index(number)] if number in plain else plain)]


def simpler_arrays(values: Floats) -> Iterator[Floats]:
    """Copies with all of the numbers made plainer, then all that are equal, then one."""
    for plainer in np.zeros_like(values), np.sign(values), np.trunc(values):
        if (plainer != values).any():
            yield plainer
    for number in np.unique(values):
        for plain in simpler_numbers(number):
            yield np.where(values == number, plain, values)
    for place in np.ndindex(values.shape):
        for plain in simpler_numbers(values.item(place)):
            plainer = values.copy()
            plainer[place] = plain
            yield plainer
