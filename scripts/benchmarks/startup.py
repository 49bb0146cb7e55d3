"""Whole processes of the command line, from an empty compiler cache and from a warm one."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.report import Row

ROUNDS = 7


def seconds(cache: str, *arguments: str) -> float:
    environment, began = os.environ | {"NUMBA_CACHE_DIR": cache}, time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def against_numba(cache: str, line: str, within: float) -> Row:
    """The two take turns, so that a busy spell slows both. The first round warms the cache."""
    jobs = ("-m", "rlcore", *line.split()), ("-c", "import numba")
    rounds = [[seconds(cache, *job) for job in jobs] for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    return Row(f"`rlcore {line}`, warm", ours, "`import numba`", theirs, within=within)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        cold = seconds(cache, "-m", "rlcore", "demo")
        yield Row("`rlcore demo`, empty cache", cold, "the limit", 30, within=1)
        yield against_numba(cache, "train --map complex", within=3)
        yield against_numba(cache, "solve --map complex", within=3)
