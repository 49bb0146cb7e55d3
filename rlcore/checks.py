"""Turn what a caller passed into plain numbers and arrays, or say what is wrong with it."""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Callable
from typing import Any, TypeAlias

import attrs
import numpy as np

from rlcore.arrays import Bools, Floats

Integer: TypeAlias = int | np.integer[Any]

LARGEST = 1e300  # Rewards and values stay this far below float64's end, so that sums are finite.
MOST = 2**62  # Counts stay this far below int64's end.


def describe(value: Any) -> str:
    """A value and its kind, short enough for an error message."""
    if isinstance(value, type):
        return f"the class {value.__name__} itself"
    if attrs.has(type(value)):
        return f"a {type(value).__name__}"
    return f"{reprlib.repr(value)} ({type(value).__name__})"


def _scalar(value: Any) -> Any:
    """An array with no axes stands for its one number."""
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value


def integer(name: str, value: Any, low: int = 0, high: int = MOST) -> int:
    """An int from `low` to `high`, both included."""
    if type(value) is int and low <= value <= high:  # The test for an Integral is slow.
        return value
    value = _scalar(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {describe(value)}")
    if not low <= int(value) <= high:
        span = f"at least {low}" if high == MOST and int(value) < low else f"from {low} to {high}"
        raise ValueError(f"{name} must be {span}, not {value}")
    return int(value)


def optional_integer(name: str, value: Any, low: int = 0, high: int = MOST) -> int | None:
    return None if value is None else integer(name, value, low, high)


def index(name: str, value: Any, count: int) -> int:
    """An index into `count` things. A negative one does not count from the end."""
    return integer(name, value, 0, count - 1)


def number(name: str, value: Any, low: float = -LARGEST, high: float = LARGEST) -> float:
    """A finite float from `low` to `high`, both included."""
    if type(value) is float and low <= value <= high:
        return value
    value = _scalar(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {describe(value)}")
    exact: Any = float(value) if isinstance(value, np.floating) else value
    if isinstance(exact, float) and not math.isfinite(exact):
        raise ValueError(f"{name} must be a finite number, not {value}")
    if not low <= exact <= high:
        span = (
            f"at least {low:g}" if high == LARGEST and exact < low else f"from {low:g} to {high:g}"
        )
        raise ValueError(f"{name} must be {span}, not {value}")
    return float(value)


def positive(name: str, value: Any, high: float = LARGEST) -> float:
    """A float above 0, and at most `high`."""
    if number(name, value) <= 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return number(name, value, 0, high)


def flag(name: str, value: Any) -> bool:
    """A bool, for which 0 and 1 also pass."""
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {describe(value)}")
    return bool(value)


def floats(name: str, value: Any) -> Floats:
    """A float64 copy, in C order."""
    array = rectangular(name, value)
    if array.dtype.kind == "O" and all(isinstance(x, numbers.Real) for x in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {describe(value)}")
    return np.array(array, np.float64, order="C")


def mask(name: str, value: Any, shape: tuple[int, ...]) -> Bools:
    """A copy of an array of bools with this shape."""
    array = rectangular(name, value)
    if array.dtype != np.bool_:
        raise TypeError(f"{name} must hold bools, not {describe(value)}")
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    return np.array(array, order="C")


def rectangular(name: str, value: Any) -> np.ndarray[Any, Any]:
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None


def setting(check: Callable[..., Any], *limits: Any, **options: Any) -> Any:
    """An attrs field that passes one of these checks, under its own name.

    A field whose default is None may also be None.
    """

    def convert(value: Any, field: Any) -> Any:
        if value is None and field.default is None:
            return None
        return check(field.name, value, *limits)

    return attrs.field(converter=attrs.Converter(convert, takes_field=True), **options)
