"""While the user waits: a word about compiling, and an answer to Ctrl-C."""

from __future__ import annotations

import contextlib
import functools
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

from rlcore.cli.output import shows_progress

NOTICE = "rlcore: compiling, which takes some seconds; later runs read the disk cache"


@contextlib.contextmanager
def compiling(always_tell: bool = False) -> Iterator[None]:
    """Around work that may compile. This imports Numba, so check the flags first.

    It says once that it is compiling, if that is so. Like all progress, that is for a terminal,
    so that in a pipe an error stays one line.
    """
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _: Any) -> None:
            self.depth += 1
            # The compiler delays or swallows a KeyboardInterrupt, so let Ctrl-C end the process.
            _swap_handler(signal.default_int_handler, signal.SIG_DFL)
            if always_tell or shows_progress():
                _tell_once()

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            if not self.depth:
                _swap_handler(signal.SIG_DFL, signal.default_int_handler)

    with event.install_listener("numba:compile", Listener()):
        yield


@functools.cache
def _tell_once() -> None:
    from tqdm import tqdm

    tqdm.write(NOTICE, file=sys.stderr)  # Above any progress bar.


def _swap_handler(old: Any, new: Any) -> None:
    in_main_thread = threading.current_thread() is threading.main_thread()
    if in_main_thread and signal.getsignal(signal.SIGINT) is old:
        signal.signal(signal.SIGINT, new)


@contextlib.contextmanager
def on_interrupt(handler: Any) -> Iterator[None]:
    """Meanwhile Ctrl-C goes to this signal handler, and raises nothing."""
    _swap_handler(signal.default_int_handler, handler)
    try:
        yield
    finally:
        _swap_handler(handler, signal.default_int_handler)
