"""The generator: a key is 64 well-mixed bits, and every draw is a function of them.

These kernels take the bits themselves. `keys.py` wraps them for callers in Python.
"""

from __future__ import annotations

import math
from typing import TypeAlias

from rlcore.arrays import Floats
from rlcore.elementary import log
from rlcore.jit import i64, kernel, u64

Bits: TypeAlias = int

GENERATOR_VERSION = 1
GOLDEN = 0x9E3779B97F4A7C15


@kernel
def mix(z: int) -> Bits:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    z = u64(z)
    z = u64((z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9))
    z = u64((z ^ (z >> u64(27))) * u64(0x94D049BB133111EB))
    return z ^ (z >> u64(31))


@kernel
def fold_in(key: Bits, i: int) -> Bits:
    """Number i of the SplitMix64 stream that starts from the key."""
    return mix(u64(key) + (u64(i) + u64(1)) * u64(GOLDEN))


@kernel
def child(key: Bits, i: int) -> Bits:
    """Key i of a split. It counts backwards along the stream, so it meets no `fold_in`."""
    return mix(u64(key) - (u64(i) + u64(1)) * u64(GOLDEN))


@kernel
def uniform(key: Bits) -> float:
    """A float in [0, 1), from the high 53 bits."""
    return i64(key >> u64(11)) * 2.0**-53


@kernel
def happens(key: Bits, chance: float) -> bool:
    """Whether `uniform(key) < chance`, in integers, which a processor compares sooner."""
    return i64(key >> u64(11)) < math.ceil(chance * 2.0**53)


@kernel
def below(key: Bits, n: int) -> int:
    """An integer in [0, n) from the low 32 bits, so one key serves a `uniform` and a choice."""
    return i64(((key & u64(0xFFFF_FFFF)) * u64(n)) >> u64(32))


@kernel
def high_half(key: Bits) -> Bits:
    """The bits for a second `below` from the same key."""
    return key >> u64(32)


@kernel
def stir(key: Bits) -> Bits:
    """A key for one more small draw, at a third of a hash's cost.

    Small draws use few of a key's bits, and this spreads the others over all 64.
    """
    product = u64(u64(key) * u64(GOLDEN))
    return product ^ (product >> u64(32))


@kernel
def normal(key: Bits) -> float:
    """A standard normal number, by Marsaglia's polar method."""
    attempt = 0
    while True:
        x = 2.0 * uniform(fold_in(key, attempt)) - 1.0
        y = 2.0 * uniform(fold_in(key, attempt + 1)) - 1.0
        square = x * x + y * y
        if 0.0 < square < 1.0:
            return x * math.sqrt(-2.0 * log(square) / square)
        attempt += 2


@kernel
def categorical(key: Bits, cumulative: Floats, first: int, last: int) -> int:
    """The first index from `first` whose cumulative probability exceeds a `uniform`, or `last`."""
    u = uniform(key)
    if last - first > 4:  # Equal chances are common, as among starts, and then need no search.
        guess = first + i64(u * (last - first + 1))
        if first < guess < last and cumulative[u64(guess - 1)] <= u < cumulative[u64(guess)]:
            return guess
    while last - first > 4:
        middle = (first + last) >> 1
        if cumulative[u64(middle)] > u:
            last = middle
        else:
            first = middle + 1
    while first < last and cumulative[u64(first)] <= u:
        first += 1
    return first
