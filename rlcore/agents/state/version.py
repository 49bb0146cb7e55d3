"""Memories that never change, at the price of one that changes in place.

The newest version owns the working buffer and hands it on to its successor. Every version also
knows a checkpoint and how many logged writes came after it, so an old one can rebuild itself. A
new checkpoint is taken once the log is long enough to pay for the copy.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from rlcore.agents.state.memory import bytes_in, clone, with_room

R = TypeVar("R")

BYTES_PER_WRITE = 640  # Of memory for each logged write, which itself takes about 350.
FEWEST_WRITES = 512  # Between checkpoints, however small the memory.


class Version:
    __slots__ = ("_buffer", "_checkpoint", "_credit", "_length", "_lock", "_log")

    _buffer: Any  # The memory as of this version, or None once it has been handed on.
    _checkpoint: Any  # Never written.
    _log: list[Any]  # Each writer, then its arguments: pairs would keep the garbage collector busy.
    _length: int  # Of this version's part of the log.
    _credit: int  # The work that may yet be logged. Every pile has room for that many steps.

    def __init__(self, memory: Any) -> None:
        """Take over a memory that nobody else holds."""
        self._lock = threading.Lock()  # Shared with all its descendants.
        self._settle(memory)

    def read(self, reader: Callable[..., R], *args: Any) -> R:
        """`reader(memory, *args)`, which must neither change the memory nor keep any of it."""
        with self._lock:
            return reader(self._buffer or self._rebuilt(), *args)

    def peek(self, reader: Callable[[Any, int, Any], R], row: int, argument: Any) -> R:
        """`read` without the lock, for a reader that can safely be run again.

        A buffer that has been handed on never comes back, so if it is still here it was unchanged.
        """
        if (buffer := self._buffer) is not None:
            result = reader(buffer, row, argument)
            if self._buffer is buffer:
                return result
        return self.read(reader, row, argument)

    def write(self, writer: Callable[..., Any], args: tuple[Any, ...], work: int) -> Version:
        """The version after `writer(memory, *args)`, which takes at most one real step."""
        with self._lock:
            if self._buffer is None or self._credit <= 0:
                self._start_log()
            buffer, log, length = self._buffer, self._log, self._length
            after = object.__new__(Version)
            after._lock, after._checkpoint = self._lock, self._checkpoint
            after._credit, self._buffer = self._credit - work, None
        # If this is interrupted, only the buffer is lost.
        writer(buffer, *args)
        log += writer, args
        after._buffer, after._log, after._length = buffer, log, length + 2
        return after

    def _start_log(self) -> None:
        memory = self._buffer or self._rebuilt()
        credit = max(FEWEST_WRITES, bytes_in(memory) // BYTES_PER_WRITE)
        self._settle(with_room(memory, credit))  # Frees the last checkpoint before the copy.
        self._buffer, self._credit = clone(self._checkpoint), credit

    def _rebuilt(self) -> Any:
        if self._length:
            memory = clone(self._checkpoint)
            for i in range(0, self._length, 2):
                self._log[i](memory, *self._log[i + 1])
            self._settle(memory)
        return self._checkpoint

    def _settle(self, memory: Any) -> None:
        self._buffer, self._checkpoint, self._log, self._length = None, memory, [], 0
