"""Read-only arrays, and frozen values that hold them."""

from __future__ import annotations

from typing import Any, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Row: TypeAlias = Floats  # One state's action values, with -inf for an illegal action.


def read_only(array: Any) -> Any:
    """Give up an array that nobody else holds, for a view that cannot be made writable again.

    Anything but an array passes through, so that this converts optional fields too.
    """
    if not isinstance(array, np.ndarray):
        return array
    array.flags.writeable = False
    return array.view()


class Frozen:
    """A base for attrs classes with arrays, which then stay read-only through pickle and copy.

    Declare each array as `attrs.field(converter=read_only, eq=digest)`.
    """

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        fields = attrs.fields(type(self))  # type: ignore[arg-type]
        return _rebuild, (type(self), {f.alias: getattr(self, f.name) for f in fields if f.init})


def _rebuild(cls: type, arguments: dict[str, Any]) -> Any:
    return cls(**arguments)
