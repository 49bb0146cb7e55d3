"""Text files, and errors that say where in one they lie."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from rlcore import checks

PathLike: TypeAlias = str | os.PathLike[str]


class TextError(ValueError):
    """A fault whose message begins with its line."""


def fault(line: int, cause: str, column: int | None = None) -> TextError:
    """An error at a line and column, both counted from 1."""
    return TextError(f"line {line}{'' if column is None else f', column {column}'}: {cause}")


@contextlib.contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Begin the message of any ValueError with the file's name."""
    try:
        yield
    except ValueError as error:
        joint = "," if isinstance(error, TextError) else ":"
        raise ValueError(f"{os.fspath(path)}{joint} {error}") from None


def read_text(path: PathLike, max_bytes: int) -> str:
    """A UTF-8 file's text, unless it is too long."""
    data = bytearray()
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        while size <= max_bytes and (block := file.read(1 << 20)):
            data += block
            size = max(size, len(data))  # A pipe does not tell its size.
    if size > max_bytes:
        raise ValueError(f"the file is past the limit of {max_bytes:,} bytes")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise fault(line, "this is not UTF-8 text: save the file as UTF-8") from None


def plain(text: Any) -> str:
    """Text with no byte-order mark, and with one kind of line end."""
    if not isinstance(text, str):
        raise TypeError(f"expected text, not {checks.describe(text)}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
