"""Learning curves: means over seeds, with confidence bands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from rlcore import checks
from rlcore.arrays import Floats, Ints
from rlcore.experiments import Comparison, Curve
from rlcore.experiments.curves import block_means, mean_curve
from rlcore.plot.groups import named_runs
from rlcore.plot.style import COLORS, given_or_new, literal_legend, plain
from rlcore.training.run import Result

LOGS = {"steps": "episode_lengths", "return": "episode_returns"}
LINE_COLORS = COLORS[:7]  # Yellow is too faint on white.
LINE_STYLES = "-", "--", ":", "-."
MOST_NAMES_INSIDE = 6  # A longer legend goes beside the axes.
MOST_POINTS = 2000  # More could not be told apart, so they are averaged.
WIDE_RANGE = 30  # Episodes whose lengths differ by this factor get a logarithmic axis.


def learning_curves(
    runs: Any,
    *,
    of: str | None = None,
    every: int | None = None,
    confidence: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """A line for each agent's mean over its seeds, in a band that is the mean's interval.

    Pass a Comparison, or a run, a list of runs, or a mapping from names to either. `of` is "steps"
    or "return" per episode; by default it is a Comparison's own measure, or else steps. Each
    point is the mean of `every` values. A curve goes as far as all its seeds have come.
    """
    every = checks.optional_integer("every", every, 1)
    if isinstance(runs, Comparison) and of is None:
        series = {name: runs.values(name) for name in runs.names}
        unit, label = runs.unit, runs.label
    else:
        of = _log_name(of)
        series = {name: _per_episode(group, of) for name, group in named_runs(runs).items()}
        unit, label = "episode", f"{of} per episode"
    longest = max(len(x) for x, _ in series.values())
    if not longest:
        raise ValueError("there is no curve to draw: each agent has a run with no finished episode")
    every = every or -(-longest // MOST_POINTS)
    curves = {name: mean_curve(*block_means(*xy, every), confidence) for name, xy in series.items()}

    ax = given_or_new(ax, (7 if len(curves) <= MOST_NAMES_INSIDE else 10, 4.2))
    for name, curve in curves.items():
        _draw(ax, plain(name) + ("" if len(curve.x) else " (no finished episode)"), curve)
    ax.set(xlabel=unit, ylabel=plain(label) + (f", mean of {every:,}" if every > 1 else ""))
    _scale_axes(ax, label == "steps per episode")
    _add_legend(ax, [len(values) for _, values in series.values()], confidence)
    return ax


def _log_name(of: Any) -> str:
    if of not in (None, *LOGS):
        raise ValueError(f"of must be 'steps' or 'return', not {of!r}")
    return of or "steps"


def _per_episode(runs: Sequence[Result], of: str) -> tuple[Ints, Floats]:
    count = min(run.episodes for run in runs)
    logs = [getattr(run, LOGS[of])[:count] for run in runs]
    return np.arange(1, count + 1), np.array(logs, np.float64)


def _lines(ax: Axes) -> list[Any]:
    """Curves from earlier calls too, which keep their colours and their place in the legend."""
    return [line for line in ax.lines if line.get_gid() == "curve"]


def _draw(ax: Axes, name: str, curve: Curve) -> None:
    lap, turn = divmod(len(_lines(ax)), len(LINE_COLORS))
    color, style = LINE_COLORS[turn], LINE_STYLES[lap % len(LINE_STYLES)]
    marker = "o" if len(curve.x) <= 12 else ""
    ax.plot(curve.x, curve.mean, color=color, ls=style, marker=marker, label=name, gid="curve")
    if np.isfinite(curve.low).any():
        ax.fill_between(curve.x, curve.low, curve.high, color=color, alpha=0.22, linewidth=0)


def _scale_axes(ax: Axes, lengths: bool) -> None:
    whole = StrMethodFormatter("{x:,.0f}")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5]))
    ax.xaxis.set_major_formatter(whole)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    means = np.concatenate([line.get_ydata() for line in _lines(ax)])
    if lengths and means.max() > WIDE_RANGE * means.min():
        ax.set_yscale("log")
        # With few seeds a band can reach to zero, which is infinitely far down.
        ax.set_ylim(means.min() / 1.5, max(means.max() * 1.5, ax.dataLim.y1))
        subs = (1, 2, 5) if means.max() < 2000 * means.min() else (1,)
        ax.yaxis.set(major_locator=LogLocator(subs=subs), minor_formatter=NullFormatter())
        ax.yaxis.set_major_formatter(whole)


def _add_legend(ax: Axes, seeds: Sequence[int], confidence: float) -> None:
    lines = _lines(ax)
    counts = " to ".join(map(str, sorted({min(seeds), max(seeds)})))
    title = f"mean of {counts} seeds, {100 * confidence:g}% interval" if max(seeds) > 1 else None
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    place = beside if len(lines) > MOST_NAMES_INSIDE else {"loc": "best"}
    literal_legend(ax, lines, title=title, title_fontsize=8.5, **place)
