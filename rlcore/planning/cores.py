"""Share a pass over a large model among the cores."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, Self, TypeVar

from rlcore.cores import available_cores
from rlcore.planning.choices import Choices

R = TypeVar("R")

LEAST_SHARE = 2**18  # Of a model's size: a smaller share takes less time than handing it over.


class Cores:
    """Threads that last for one `with` block, so that callers' threads and forks share nothing."""

    def __init__(self, model: Choices) -> None:
        parts = max(1, model.size // LEAST_SHARE)
        if parts > 1:
            parts = min(parts, available_cores())
        self._shares = list(pairwise(model.n_states * i // parts for i in range(parts + 1)))
        self._pool = ThreadPoolExecutor(parts - 1) if parts > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown()

    def run(self, job: Callable[..., R], *args: Any) -> list[R]:
        """The results of `job(*args, first, end)` for ranges that cover the states."""
        if not self._pool:
            return [job(*args, *self._shares[0])]
        futures = [self._pool.submit(job, *args, *share) for share in self._shares[1:]]
        return [job(*args, *self._shares[0]), *(future.result() for future in futures)]


def on_cores(job: Callable[..., R], model: Choices, *args: Any) -> list[R]:
    """`Cores.run` for a single pass."""
    with Cores(model) as cores:
        return cores.run(job, model, *args)
