"""Means over seeds, with confidence intervals."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, Ints, read_only


class Curve(NamedTuple):
    """At each `x`, the mean over seeds and the ends of its confidence interval."""

    x: Ints
    mean: Floats
    low: Floats
    high: Floats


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
    return Curve(*map(read_only, (x, mean, mean - margin, mean + margin)))
