"""Timing, and the rows of the benchmark's table."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

HEADER = """\
| case | rlcore | compared with | its figure | ratio | target | met |
| --- | --- | --- | --- | --- | --- | --- |"""


class Row(NamedTuple):
    """Two costs in one unit. Give `faster`, the least gain, or `within`, the most loss."""

    case: str
    ours: float
    other: str
    theirs: float
    unit: str = "s"
    faster: float | None = None
    within: float | None = None

    def __str__(self) -> str:
        if self.within is not None:
            ratio = self.ours / self.theirs
            verdict = f"{ratio:.2f}x the cost", f"≤ {self.within:g}", ratio <= self.within
        else:
            ratio, least = self.theirs / self.ours, self.faster or 1
            verdict = f"{ratio:,.2f}x as fast", f"≥ {least:g}", ratio >= least
        ours, theirs = (f"{float(f'{x:.3g}'):,g} {self.unit}" for x in (self.ours, self.theirs))
        cells = self.case, ours, self.other, theirs, *verdict[:2], "yes" if verdict[2] else "NO"
        return f"| {' | '.join(cells)} |"


def best_time(
    job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The least of several timings, in seconds, after one call that warms the compiler."""
    job()
    times = []
    for _ in range(repeats):
        began = clock()
        job()
        times.append(clock() - began)
    return min(times)
