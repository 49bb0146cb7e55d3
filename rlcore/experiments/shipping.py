"""How a problem and a trial travel to another process. Between threads, neither is copied."""

from __future__ import annotations

import functools
import pickle
import threading
from typing import Any

from rlcore.mdp import Problem


class Arena:
    """The problem that all the trials share. It is pickled once, and built once in each process."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.closed = threading.Event()  # Ends the turns in this process at once.
        for phase in problem.phases:
            _ = phase.world  # Or each thread might build its own.

    @functools.cached_property
    def packed(self) -> bytes:
        return pickle.dumps(self.problem, pickle.HIGHEST_PROTOCOL)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.packed,)


@functools.lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Arena:
    arena = Arena(pickle.loads(packed))
    arena.packed = packed
    return arena


class Parcel:
    """A value whose classes travel by name, whatever the executor's own pickler would do.

    Dask would send a copy of a class from a script, and that copy has none of the agent's rules.
    """

    def __init__(self, contents: Any) -> None:
        self._contents = contents

    def __reduce__(self) -> tuple[Any, ...]:
        if not isinstance(self._contents, bytes):
            self._contents = pickle.dumps(self._contents, pickle.HIGHEST_PROTOCOL)
        return Parcel, (self._contents,)

    def open(self) -> Any:
        if not isinstance(self._contents, bytes):
            return self._contents
        try:
            return pickle.loads(self._contents)
        except (AttributeError, ImportError) as error:
            raise ValueError(
                f"define your own classes in a module that every worker can import: {error}"
            ) from error
