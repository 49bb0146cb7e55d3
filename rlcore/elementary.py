"""`exp` and `log` from + - * / alone, because a system's own differ in their last bits."""

from __future__ import annotations

import math

import numpy as np

from rlcore.arrays import Floats
from rlcore.jit import i64, kernel

# ln 2 in two parts. The first ends in zero bits, so that its multiples are exact.
LN2_HIGH, LN2_LOW = 0.693145751953125, 1.4286068203094173e-06
LN2 = LN2_HIGH + LN2_LOW
_EXP_SERIES = np.array([1 / math.factorial(n) for n in range(13, -1, -1)])
_LOG_SERIES = np.array([2 / n for n in range(21, 0, -2)])


@kernel
def polynomial(coefficients: Floats, x: float) -> float:
    """Horner's rule, with the highest power first."""
    total = 0.0
    for i in range(len(coefficients)):
        total = total * x + coefficients[i]
    return float(total)


@kernel
def exp(x: float) -> float:
    """e to the power x, for x ≤ 0. Below -700, and at -inf, it is 0.

    >>> exp(0.0), round(exp(-1.0), 12)
    (1.0, 0.367879441171)
    """
    if not x >= -700.0:
        return 0.0
    halvings = i64(0.5 - x / LN2)
    rest = (x + halvings * LN2_HIGH) + halvings * LN2_LOW
    return math.ldexp(polynomial(_EXP_SERIES, rest), -halvings)


@kernel
def log(x: float) -> float:
    """The natural logarithm of x > 0, by the series for 2 artanh((m - 1) / (m + 1)).

    >>> log(1.0), round(log(10.0), 12)
    (0.0, 2.302585092994)
    """
    mantissa, exponent = math.frexp(x)
    if mantissa < 0.75:
        mantissa, exponent = 2.0 * mantissa, exponent - 1
    z = (mantissa - 1.0) / (mantissa + 1.0)
    return exponent * LN2_HIGH + (z * polynomial(_LOG_SERIES, z * z) + exponent * LN2_LOW)
