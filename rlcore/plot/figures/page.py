"""A titled figure, made without pyplot, so that it needs no screen and is never left open."""

from __future__ import annotations

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def page(
    title: str, size: tuple[float, float] = (7, 4.4), mosaic: Any = "a", **options: Any
) -> tuple[Figure, list[Axes]]:
    """The figure and its axes, which are laid out as in `subplot_mosaic`, in reading order."""
    figure = Figure(size, layout="constrained")
    figure.suptitle(title)
    return figure, list(figure.subplot_mosaic(mosaic, **options).values())


def seeds(quick: bool, count: int = 30) -> range:
    return range(max(3, count // 20) if quick else count)


def mark_swap(ax: Axes, x: float) -> None:
    ax.axvline(x, color="#555555", linestyle=":", linewidth=1)
    ax.annotate(
        "walls change", (x, 1), xycoords=("data", "axes fraction"), ha="center", va="bottom"
    )
