"""A terminal's whole window, borrowed for an animation."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import sys
from collections.abc import Iterator

from rlcore.arrays import Array
from rlcore.cli import drawing
from rlcore.mdp.cells import Cell

_BORROW = "\x1b[?1049h\x1b[?25l\x1b[?7l"  # A second screen, with no cursor and no wrapping.
_RESTORE = "\x1b[?7h\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[2K", "\x1b[J"


@contextlib.contextmanager
def borrowed_screen() -> Iterator[None]:
    """It is given back whatever happens, also when the process is told to end."""
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        print(_BORROW, end="")
        yield
    finally:
        print(_RESTORE, end="", flush=True)
        signal.signal(signal.SIGTERM, on_terminate)


def show(cells: Array, focus: Cell, caption: str) -> None:
    """Draw as much around the focus as the window now holds, over a caption."""
    width, height = shutil.get_terminal_size()
    rows = window(focus[0], cells.shape[0], max(height - 1, 1))
    columns = window(focus[1], cells.shape[1], width)
    lines = [*drawing.lines(cells[rows, columns]), caption[: width - 1]][:height]
    sys.stdout.write(_HOME + "\n".join(_CLEAR_LINE + line for line in lines))
    print(_CLEAR_BELOW * (len(lines) < height), end="", flush=True)


def window(focus: int, length: int, room: int) -> slice:
    """
    >>> window(focus=9, length=10, room=4)
    slice(6, 10, None)
    """
    first = max(0, min(focus - room // 2, length - room))
    return slice(first, first + room)


def is_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def print_maze(cells: Array) -> None:
    """On a terminal, a maze that would wrap is left out."""
    if sys.stdout.isatty() and cells.shape[1] > shutil.get_terminal_size().columns:
        print(f"To see the maze, widen the window to {cells.shape[1]:,} or redirect to a file.")
    else:
        print("\n".join(drawing.lines(cells)))
