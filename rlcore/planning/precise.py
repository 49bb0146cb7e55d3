"""Sums and products that also return their own rounding error (Knuth; Dekker, 1971)."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

import numpy as np

from rlcore.arrays import Floats
from rlcore.jit import kernel

T = TypeVar("T", float, Floats)


@kernel
def two_sum(a: T, b: T) -> tuple[T, T]:
    """
    >>> two_sum(1.0, 1e-20)
    (1.0, 1e-20)
    """
    total = a + b
    taken = total - a
    return total, (a - (total - taken)) + (b - taken)


@kernel
def halves(x: float) -> tuple[float, float]:
    """Two floats of 26 bits each that sum to x, so that their products are exact."""
    scale = 2.0**-30 if abs(x) > 1e290 else 1.0
    spread = x * scale * (2.0**27 + 1.0)
    high = (spread - (spread - x * scale)) / scale
    return high, x - high


@kernel
def add_product(high: float, low: float, a: float, b: float) -> tuple[float, float]:
    """high + low + a·b, rounded only in its low part."""
    (a1, a2), (b1, b2), product = halves(a), halves(b), a * b
    high, lost = two_sum(high, product)
    return high, low + lost + (((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2)


class Values(NamedTuple):
    """The sum of two floats for each state, where `low` is what rounding took from `high`."""

    high: Floats
    low: Floats

    @classmethod
    def of(cls, v: Floats) -> Values:
        return cls(v, np.zeros(len(v)))

    def plus(self, step: Floats) -> Values:
        high, lost = two_sum(self.high, step)
        return Values(*two_sum(high, lost + self.low))

    def minus(self, other: Values) -> Floats:
        return (self.high - other.high) + (self.low - other.low)
