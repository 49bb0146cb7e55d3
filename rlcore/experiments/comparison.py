"""What came of a comparison, as a value."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, TypeVar

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, Frozen, Ints, read_only
from rlcore.encoding import digest
from rlcore.experiments.curves import Curve, block_means, mean_curve
from rlcore.experiments.plan import Plan
from rlcore.problems.text import PathLike
from rlcore.storage.atomic import replacing
from rlcore.text import counted, printable
from rlcore.training import Run

T = TypeVar("T")


def _content(value: Any) -> Any:
    """A measure may return arrays, or NaN, neither of which `==` can compare."""
    if isinstance(value, Mapping):
        return frozenset((name, _content(item)) for name, item in value.items())
    if isinstance(value, tuple | list):
        return tuple(map(_content, value))
    return digest(value) if isinstance(value, float | np.ndarray) else value


def _sealed(value: Any) -> Any:
    """Arrays come back from a pickle writable."""
    if isinstance(value, np.ndarray) and value.flags.writeable:
        return read_only(value.copy())
    return tuple(map(_sealed, value)) if type(value) is tuple else value


@attrs.frozen(repr=False)
class Comparison(Frozen):
    """The runs of `compare`, and their curves. `label` says what the curves show."""

    names: tuple[str, ...]
    seeds: tuple[int, ...]
    label: str
    _plan: Plan
    _runs: tuple[Run, ...]  # Agent by agent, and within that seed by seed.
    _measured: tuple[tuple[Any, ...], ...] | None = attrs.field(converter=_sealed, eq=_content)

    @property
    def runs(self) -> Mapping[str, tuple[Run, ...]]:
        """`runs[name][i]` is that agent's run with `seeds[i]`."""
        return self._by_name(self._runs)

    @property
    def measurements(self) -> Mapping[str, tuple[tuple[Any, ...], ...]]:
        """`measurements[name][i]` lists what the measure returned in that run."""
        return self._by_name(self._measured or ((),) * len(self._runs))

    @property
    def unit(self) -> str:
        """What a curve's `x` counts: "episode" or "step"."""
        return "episode" if self._measured is None else self._plan.unit

    def values(self, name: str) -> tuple[Ints, Floats]:
        """`x`, and the (seeds, len(x)) values behind a curve, as far as every seed has come."""
        if name not in self.names:
            raise ValueError(f"no agent is called {name!r}: choose from {list(self.names)}")
        x, values = self._lengths(name) if self._measured is None else self._numbers(name)
        return read_only(x), read_only(values)

    def curve(self, name: str, confidence: float = 0.95) -> Curve:
        """(x, mean, low, high): the mean over seeds, with its Student-t confidence interval."""
        return mean_curve(*self.values(name), confidence)

    def to_csv(self, path: PathLike, confidence: float = 0.95) -> None:
        """Write every curve, with the columns agent, episode or step, mean, low and high."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["agent", self.unit, "mean", "low", "high"])
        for name in self.names:
            cell, columns = _as_text(name), (c.tolist() for c in self.curve(name, confidence))
            for point in zip(*columns, strict=True):
                writer.writerow([cell, *("" if math.isnan(n) else n for n in point)])
        with replacing(path) as file:
            file.write(text.getvalue().encode())

    def _by_name(self, items: tuple[T, ...]) -> Mapping[str, tuple[T, ...]]:
        n = len(self.seeds)
        return MappingProxyType({name: items[i * n :][:n] for i, name in enumerate(self.names)})

    def _lengths(self, name: str) -> tuple[Ints, Floats]:
        """Under a budget of episodes, each point is the mean of `every` of them."""
        runs, size = self.runs[name], self._plan.episodes and self._plan.every
        count = min(run.episodes for run in runs)
        lengths = np.array([run.episode_lengths[:count] for run in runs], np.float64)
        return block_means(np.arange(1, count + 1), lengths, size or 1)

    def _numbers(self, name: str) -> tuple[Ints, Floats]:
        measured = self.measurements[name]
        count = min(map(len, measured))
        values = checks.floats("a curve's measure", [row[:count] for row in measured])
        if values.ndim != 2:
            raise TypeError(f"a curve's measure must be one number, not {values.shape[2:]} of them")
        return self._plan.marks(count), values

    def __repr__(self) -> str:
        counts = {"agent": len(self.names), "seed": len(self.seeds)}
        counts[self._plan.unit] = self._plan.total
        sizes = [counted(count, thing) for thing, count in counts.items()]
        return f"Comparison({', '.join(sizes)}, {printable(self.label)})"


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, unless an apostrophe leads."""
    text = printable(name)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
