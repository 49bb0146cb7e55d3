"""The colours, lettering and axes that all pictures share."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from rlcore import checks
from rlcore.arrays import Floats
from rlcore.text import printable

#: Okabe and Ito's colours, which stay apart with any common kind of colour blindness.
COLORS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#f0e442"

#: Viridis, without the darkest part, which would pass for wall.
SCALE = ListedColormap(mpl.colormaps["viridis"](np.linspace(0.18, 1, 160)), "rlcore")

NAME_WIDTH, LONGEST_NAME = 48, 144


def plain(name: object) -> str:
    r"""A user's name for something, in a form that Matplotlib shows letter for letter.

    >>> print(plain("$5 or $6\x1b"))
    \$5 or \$6\x1b
    """
    text = printable(str(name))
    if len(text) > LONGEST_NAME:  # Names often differ only at the end.
        text = f"{text[: LONGEST_NAME // 2]}…{text[1 - LONGEST_NAME // 2 :]}"
    return "\n".join(textwrap.wrap(text, NAME_WIDTH, drop_whitespace=False)).replace("$", r"\$")


def literal_legend(ax: Axes, entries: Sequence[Any], **options: Any) -> None:
    """Matplotlib may drop a label that begins with "_", so the labels are put in afterwards."""
    legend = ax.legend(entries, ["."] * len(entries), **options)
    for text, entry in zip(legend.get_texts(), entries, strict=True):
        text.set_text(entry.get_label())


def ink_on(colors: Floats) -> Floats:
    """Black or white as RGB, whichever shows better on each of these colours."""
    dark = colors[..., :3] @ [0.299, 0.587, 0.114] < 0.5
    return np.repeat(dark[..., None], 3, axis=-1).astype(np.float64)


def given_or_new(ax: Any, size: tuple[float, float]) -> Axes:
    """The caller's axes, or those of a new pyplot figure of this size in inches."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=size, layout="compressed")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not {checks.describe(ax)}")
    return ax
