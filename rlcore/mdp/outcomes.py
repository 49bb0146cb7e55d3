"""A model's outcomes, stored sparsely, and the checks that every model passes once."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlcore import checks
from rlcore.arrays import Array, Bools, Floats, read_only

MAX_OUTCOMES = 2**30
SUM_TOLERANCE = 1e-6  # Wide enough for float32's rounding, too narrow for three times 0.333.
EPSILON = float(np.finfo(np.float64).eps)
_BLOCK = 1 << 15  # Pairs summed at a time, so that the temporaries stay small.


class Outcomes(NamedTuple):
    """Pair s·A + a has the outcomes from `offsets[pair]` up to `offsets[pair + 1]`.

    An illegal pair has none. Once checked, each probability is above 0, a pair's k probabilities
    sum to 1 within 2k·EPSILON, and every outcome that enters a terminal state is `terminated`.
    One next state may stand in several outcomes of a pair.
    """

    offsets: NDArray[np.uint32]
    next_states: NDArray[np.uint32]
    probabilities: Floats
    rewards: Floats
    terminated: Bools
    reward_deviations: Floats  # Of Gaussian noise on each reward, or empty if there is none.


class PairError(ValueError):
    """A fault in the outcomes of one state and action, which a reader can trace to its source."""

    def __init__(self, message: str, pair: int = 0) -> None:
        super().__init__(message)
        self.pair = pair


def offsets_of(counts: Array) -> NDArray[np.uint32]:
    """The offsets for pairs that have these numbers of outcomes."""
    _check_count(int(counts.sum()))
    offsets = np.zeros(counts.size + 1, np.uint32)
    np.cumsum(counts, dtype=np.uint32, out=offsets[1:])
    return offsets


def checked_outcomes(raw: Outcomes, n_actions: int, place: Callable[[int], str]) -> Outcomes:
    """Validate and normalise outcomes, taking over their arrays. `place` names a pair.

    Checked outcomes come back bit for bit, so a saved model loads as it was.
    """
    offsets, next_states, probabilities, rewards, terminated, deviations = _shaped(raw, n_actions)
    n_states = (len(offsets) - 1) // n_actions

    def require(values: Array, low: float, high: float, complaint: str) -> None:
        if len(values) and not (values.min() >= low and values.max() <= high):
            entry = int(((values >= low) & (values <= high)).argmin())
            pair = int(np.searchsorted(offsets, entry, side="right")) - 1
            raise PairError(f"{place(pair)}: {complaint.format(values[entry])}", pair)

    last, most = n_states - 1, checks.LARGEST
    hint = ": to rule out an action, make it illegal" * bool(rewards.min(initial=0) == -np.inf)
    require(next_states, 0, last, f"next state {{}} is not from 0 to {last}")
    require(probabilities, 0, most, "probability {} is not from 0 to 1")
    require(rewards, -most, most, f"reward {{}} is not a finite number within ±{most:g}{hint}")
    require(deviations, 0, most, "the reward's standard deviation {} is negative or not finite")

    probabilities = _normalised(probabilities, offsets, place)
    terminal = offsets[n_actions::n_actions] == offsets[:-1:n_actions]
    columns = [next_states, probabilities, rewards, terminated | terminal[next_states], deviations]
    if not probabilities.all():
        kept = probabilities > 0
        offsets = offsets_of(kept)[offsets]
        columns = [column[kept] if len(column) else column for column in columns]
    if not columns[-1].any():
        columns[-1] = np.zeros(0)
    arrays = [np.asarray(offsets, np.uint32), np.asarray(columns[0], np.uint32), *columns[1:]]
    return Outcomes(*(read_only(np.ascontiguousarray(array)) for array in arrays))


def _check_count(count: int) -> None:
    if count > MAX_OUTCOMES:
        raise ValueError(f"{count:,} outcomes are past the limit of {MAX_OUTCOMES:,}")


def _shaped(raw: Outcomes, n_actions: int) -> list[Array]:
    arrays: list[Array] = [np.asarray(array) for array in raw]
    for name, array, kinds in zip(
        raw._fields, arrays, ["iu", "iu", "f", "f", "b", "f"], strict=True
    ):
        if array.ndim != 1 or array.dtype.kind not in kinds:
            raise ValueError(f"the model's {name} are {array.dtype} of shape {array.shape}")
    offsets, count = arrays[0], len(arrays[1])
    _check_count(count)
    if {len(array) for array in arrays[1:-1]} != {count} or len(arrays[-1]) not in (0, count):
        raise ValueError("the model's arrays of outcomes differ in length")
    if len(offsets) < 2 or (len(offsets) - 1) % n_actions:
        raise ValueError(f"the model needs {n_actions} offsets for each state, and one more")
    if offsets[0] != 0 or offsets[-1] != count or (offsets[1:] < offsets[:-1]).any():
        raise ValueError("the model's offsets do not rise from 0 to the number of outcomes")
    return [np.asarray(a, np.float64) if a.dtype.kind == "f" else a for a in arrays]


def _normalised(probabilities: Floats, offsets: Array, place: Callable[[int], str]) -> Floats:
    """Divide by each pair's sum where that is further from 1 than rounding explains."""
    if (probabilities == 1).all() and np.diff(offsets).max() <= 1:
        return probabilities
    result = probabilities
    for first in range(0, len(offsets) - 1, _BLOCK):
        bounds = offsets[first : first + _BLOCK + 1].astype(np.intp)
        counts, entries = np.diff(bounds), slice(bounds[0], bounds[-1])
        pairs, block = np.arange(len(counts)).repeat(counts), probabilities[entries]
        # bincount adds from left to right, so that every machine gets the same bits.
        sums = np.bincount(pairs, block, len(counts))
        excess = np.where(counts > 0, abs(sums - 1), 0.0)
        if excess.max() > SUM_TOLERANCE:
            i = int((excess > SUM_TOLERANCE).argmax())
            cause = f"probabilities sum to {sums[i]:.9g}, not 1"
            raise PairError(f"{place(first + i)}: {cause}", first + i)
        if not block.all():
            counts = np.bincount(pairs[block > 0], minlength=len(counts))
        if (off := excess > counts * EPSILON).any():
            result = probabilities.copy() if result is probabilities else result
            result[entries] /= np.where(off, sums, 1.0)[pairs]
    return result
