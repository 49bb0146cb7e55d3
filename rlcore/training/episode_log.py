"""The lengths and returns of finished episodes."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np

from rlcore.arrays import Array, Floats, Frozen, Ints, read_only

_SMALL = 2**11  # Only pieces up to this long are joined to others.


@attrs.frozen(eq=False)
class EpisodeLog(Frozen):
    """Kept in pieces, so that adding to a long log does not copy it each time."""

    _lengths: tuple[Array, ...] = ()
    _returns: tuple[Array, ...] = ()

    def extended(self, lengths: Array, returns: Array) -> EpisodeLog:
        """The log with copies of these added."""
        if not len(lengths):
            return self
        return EpisodeLog(_appended(self._lengths, lengths), _appended(self._returns, returns))

    @cached_property
    def lengths(self) -> Ints:
        return read_only(np.concatenate([np.zeros(0, np.int64), *self._lengths]))

    @cached_property
    def returns(self) -> Floats:
        return read_only(np.concatenate([np.zeros(0), *self._returns]))


def _appended(pieces: tuple[Array, ...], new: Array) -> tuple[Array, ...]:
    kept, size = len(pieces), len(new)
    while kept and len(pieces[kept - 1]) <= min(size, _SMALL):
        kept -= 1
        size += len(pieces[kept])
    return *pieces[:kept], np.concatenate([*pieces[kept:], new])
