"""Keys: the only source of randomness, always passed in the open."""

from __future__ import annotations

import attrs

from rlcore import checks
from rlcore.jit import one_signature
from rlcore.random import draws

_ALL_BITS = 2**64 - 1
_child, _fold_in = one_signature(draws.child), one_signature(draws.fold_in)


@attrs.frozen(repr=False)
class Key:
    """64 random bits. Make one with `key`, and more from it with `split` and `fold_in`."""

    bits: int

    def __attrs_post_init__(self) -> None:
        if type(self.bits) is not int or not 0 <= self.bits <= _ALL_BITS:
            raise ValueError(f"a key holds an int of 64 bits, not {self.bits!r}: call rl.key(seed)")

    def __repr__(self) -> str:
        return f"Key({self.bits:#018x})"


def bits_of(key: Key) -> draws.Bits:
    """What compiled code takes in place of a key."""
    if type(key) is not Key:
        raise TypeError(f"expected a key, not {checks.describe(key)}: call rl.key(seed) for one")
    return key.bits


def key(seed: checks.Integer) -> Key:
    """The key for a seed from 0 to 2**64 - 1. Neighbouring seeds give unrelated keys.

    >>> key(0)
    Key(0xe220a8397b1dcdaf)
    """
    return Key(draws.fold_in(checks.integer("seed", seed, 0, _ALL_BITS), 0))


def split(key: Key, n: int = 2) -> tuple[Key, ...]:
    """`n` new keys, independent of each other and of every `fold_in` of the same key."""
    bits = bits_of(key)
    return tuple([Key(_child(bits, i)) for i in range(checks.integer("n", n, 0, 2**24))])


def fold_in(key: Key, i: checks.Integer) -> Key:
    """A new key for index `i`, such as a step's number."""
    return Key(_fold_in(bits_of(key), checks.integer("i", i, 0, 2**63 - 1)))


def uniform(key: Key) -> float:
    """A float in [0, 1)."""
    return draws.uniform(bits_of(key))


def randint(key: Key, n: int) -> int:
    """An integer in [0, n), each equally likely (Lemire, 2019)."""
    bits, n = bits_of(key), checks.integer("n", n, 1, 2**64)
    while bits * n & _ALL_BITS < 2**64 % n:
        bits = draws.child(bits, 2**32)
    return bits * n >> 64
