"""Means over seeds, with confidence intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Array, Floats, Frozen, Ints, read_only
from rlcore.encoding import digest
from rlcore.text import counted


@attrs.frozen(repr=False)
class Curve(Frozen, Sequence[Array]):
    """At each `x`, the mean over seeds and the ends of its confidence interval. It unpacks."""

    x: Ints = attrs.field(converter=read_only, eq=digest)
    mean: Floats = attrs.field(converter=read_only, eq=digest)
    low: Floats = attrs.field(converter=read_only, eq=digest)
    high: Floats = attrs.field(converter=read_only, eq=digest)

    def __len__(self) -> int:
        return 4

    def __getitem__(self, where: Any) -> Any:
        return (self.x, self.mean, self.low, self.high)[where]

    def __repr__(self) -> str:
        return f"Curve({counted(len(self.x), 'point')})"


def block_means(x: Ints, values: Floats, every: int) -> tuple[Ints, Floats]:
    """The mean of each `every` points, seed by seed, so that a band is that of the means."""
    firsts = np.arange(0, len(x), every)
    ends = np.minimum(firsts + every, len(x))
    return x[ends - 1], np.add.reduceat(values, firsts, axis=1) / (ends - firsts)


def mean_curve(x: Ints, values: Floats, confidence: float) -> Curve:
    """mean ± t·s/√n over the n rows of `values`, with Student's t for n - 1 degrees of freedom.

    One row says nothing of the spread, so its interval is NaN.

    >>> mean_curve(np.array([1]), np.array([[1.0], [3.0]]), 0.5).high.round(9)
    array([3.])
    """
    from scipy.special import stdtrit

    if not 0 < checks.number("confidence", confidence) < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.95, not {confidence}")
    n, margin = len(values), np.nan
    with np.errstate(invalid="ignore"):  # A measure may be infinite.
        mean = values.mean(axis=0)
        if n > 1:
            margin = stdtrit(n - 1, (1 + confidence) / 2) * values.std(axis=0, ddof=1) / np.sqrt(n)
    return Curve(x, mean, mean - margin, mean + margin)
