"""Values as colours and as numbers."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.transforms import Bbox

from rlcore import checks
from rlcore.arrays import Floats
from rlcore.plot.style import SCALE, ink_on

SMALLEST_FONT, LARGEST_FONT = 6, 12
MOST_NUMBERS = 300


def norm_for(values: Floats, limits: Any = None) -> Normalize:
    """The scale between `limits`, or else over the finite values."""
    if limits is not None:
        if np.shape(limits) != (2,):
            raise TypeError(f"limits must be (low, high), not {checks.describe(limits)}")
        low, high = (checks.number("a limit", limit) for limit in limits)
        if low >= high:
            raise ValueError(f"limits must rise, and {limits} do not")
        return Normalize(low, high)
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    if high - low <= 1e-9 * abs(high):  # Rounding errors must not fill the scale.
        margin = abs(high) / 10 or 1.0
        return Normalize(low - margin, high + margin)
    return Normalize(low, high)


def add_colorbar(ax: Axes, colored: Any, label: str) -> None:
    """A bar as tall as the grid. A pointed end says that some values lie past it."""
    shown, norm = np.ma.masked_invalid(colored.get_array()).compressed(), colored.norm
    under, over = (shown < norm.vmin).any(), (shown > norm.vmax).any()
    extend = ("neither", "min", "max", "both")[int(under) + 2 * int(over)]
    bar = ax.inset_axes((1, 0, 0.05, 1))
    bar.set_axes_locator(partial(_beside, ax))
    ax.figure.colorbar(colored, cax=bar, label=label, extend=extend)


def _beside(ax: Axes, *_: object) -> Any:
    """A corridor's grid is too low for a scale, so the bar may stand taller."""
    grid, inch = ax.bbox, ax.figure.dpi
    height = max(grid.height, inch)
    bottom = (grid.y0 + grid.y1 - height) / 2
    box = Bbox.from_bounds(grid.x1 + 0.12 * inch, bottom, 0.15 * inch, height)
    return box.transformed(ax.figure.transSubfigure.inverted())


def write_numbers(ax: Axes, places: Floats, values: Floats, norm: Normalize, room: float) -> bool:
    """Write each value at its (x, y) if all fit in a width of `room` points, and say if they do."""
    finite = np.isfinite(values)
    if not 0 < finite.sum() <= MOST_NUMBERS:
        return False
    places, values = places[finite], values[finite]
    texts = _texts(values)
    size = min(LARGEST_FONT, room / (0.66 * max(3, *map(len, texts))))
    if size < SMALLEST_FONT:
        return False
    for (x, y), text, ink in zip(places, texts, ink_on(SCALE(norm(values))), strict=True):
        ax.text(x, y, text, color=ink, size=size, ha="center", va="center", in_layout=False)
    return True


def _texts(values: Floats) -> list[str]:
    largest = abs(values).max()
    if (values == values.round()).all() or largest >= 100:
        form = "z.0f" if largest < 1e5 else ".2g"
    else:
        form = "z.1f" if largest >= 10 else "z.2f" if largest >= 0.1 else ".2g"
    return [format(value, form).replace("-", "−") for value in values]
