"""The one canonical encoding behind `==`, `hash` and digests."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

_BLOCK = 1 << 16  # Elements converted at a time, so that a digest never copies a whole table.


def digest(value: Any) -> str:
    """The SHA-256 of a value's canonical encoding, in which -0.0 is 0.0.

    >>> digest(np.array([-0.0])) == digest(np.array([0.0]))
    True
    """
    hasher = hashlib.sha256()
    for piece in _encode(value):
        hasher.update(piece)
    return hasher.hexdigest()


def _encode(value: Any) -> Iterator[bytes]:
    """A tag, then lengths, then little-endian 64-bit contents: no two values share an encoding."""
    if value is None:
        yield b"n"
    elif isinstance(value, str):
        text = value.encode(errors="surrogatepass")
        yield b"s" + struct.pack("<Q", len(text)) + text
    elif isinstance(value, int | np.integer | np.bool_):
        yield b"i%d;" % int(value)
    elif isinstance(value, float | np.floating):
        yield b"f" + struct.pack("<d", float(value) + 0.0)
    elif isinstance(value, np.ndarray):
        yield from _encode_array(value)
    elif isinstance(value, tuple | list | range):
        yield b"t" + struct.pack("<Q", len(value))
        for item in value:
            yield from _encode(item)
    elif attrs.has(type(value)):
        fields = [getattr(value, field.name) for field in attrs.fields(type(value)) if field.eq]
        yield b"o"
        yield from _encode((type(value).__name__, *fields))
    else:
        raise TypeError(f"a {type(value).__name__} has no canonical encoding")


def _encode_array(array: np.ndarray[Any, Any]) -> Iterator[bytes]:
    if array.dtype.names:
        yield from _encode([array[name] for name in array.dtype.names])
        return
    tag, dtype = (b"F", "<f8") if array.dtype.kind == "f" else (b"I", "<i8")
    yield tag + struct.pack(f"<{array.ndim + 1}Q", array.ndim, *array.shape)
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    for first in range(0, array.size, _BLOCK):
        yield (flat[first : first + _BLOCK].astype(dtype) + 0).tobytes()  # -0.0 + 0 is 0.0.
