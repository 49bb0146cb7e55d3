"""Labels: the names that users give to states and actions."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from rlcore.checks import describe

Label: TypeAlias = "bool | int | str | tuple[Label, ...] | None"

_PLAIN = frozenset({int, str, bool, type(None)})
_PRIME = 5_700_357_409_661_599_291  # Below 2**63, and far from a power of 2.
_TUPLE = 3**39  # Any large number would do.


def as_label(value: Any, name: str = "a label") -> Label:
    """The value in plain Python types: NumPy's scalars and named tuples lose their classes."""
    if type(value) in _PLAIN:
        return value
    if type(value) is tuple:
        for part in value:  # Three times as fast as `all`, and every step comes this way.
            if type(part) not in _PLAIN:
                break
        else:
            return value
    if isinstance(value, tuple):
        return tuple([as_label(part, name) for part in value])
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(
        f"{name} must be an integer, or a label (None, a bool, a str or a tuple of these), "
        f"not {describe(value)}"
    )


def observation_label(observation: Any) -> Label:
    """An observation as a label: an array is a tuple, and a dict its sorted (name, value) pairs.

    >>> observation_label({"lamps": np.array([0, 1]), "fuel": np.int64(3)})
    (('fuel', 3), ('lamps', (0, 1)))
    """
    if type(observation) in _PLAIN:
        return observation
    if isinstance(observation, np.ndarray) and observation.dtype.kind in "biu":
        values = observation.tolist()
        return tuple(values) if observation.ndim == 1 else observation_label(values)
    if isinstance(observation, (tuple, list)):
        return tuple(map(observation_label, observation))
    if isinstance(observation, dict):
        return tuple(sorted([(str(k), observation_label(v)) for k, v in observation.items()]))
    return as_label(observation, "an observation")


def label_number(label: Label) -> int:
    """63 bits that stand for a label in every process. An index stands for itself.

    A remainder is hash enough, because `fold_in` does the mixing.
    """
    if isinstance(label, tuple):
        number = _TUPLE
        for part in label:  # Squares, since a sum of multiples would confuse nested tuples' parts.
            number += part if type(part) is int else label_number(part)
            number = number * number % _PRIME
        return number
    if isinstance(label, int):
        return label % _PRIME
    return (int.from_bytes(ascii(label).encode()) << 64) % _PRIME
