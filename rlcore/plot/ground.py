"""What every picture of a grid has: walls, starts and ends, axes, and a legend for them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from rlcore.arrays import Array, Bools, Ints
from rlcore.plot.board import Board
from rlcore.plot.scene import Scene
from rlcore.plot.style import given_or_new, literal_legend

WALL, TERMINAL, UNCHANGED, DOOMED, FLOOR = range(5)
KIND_COLORS = "#1c1c1c", "#ffffff", "#d4d4d4", "#b8400b", "#f4f1e8"
START_COLOR = "#ff5fa2"
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
MOST_SHAPES = 100  # Cells along a side, up to which a shape in each can be made out.
MOST_MARKS = 100  # More starts or finishes than this would hide the picture.


def grid_axes(ax: Any, board: Board, cell_inches: float = 0.6) -> Axes:
    ax = given_or_new(ax, figure_size(board, cell_inches))
    _leave_room(ax)
    pooled = f" ({board.block}×{board.block} cells are drawn as one)" if board.block > 1 else ""
    ax.set(xlabel=f"column{pooled}", ylabel="row")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5]))
    return ax


def _leave_room(ax: Axes) -> None:
    """With no layout engine, the scale and the legend must come out of the subplot's own space."""
    figure: Any = ax.figure
    if (slot := ax.get_subplotspec()) and figure.get_layout_engine() is None:
        left, bottom, width, height = slot.get_position(figure).bounds
        across, up = np.minimum(
            (0.85, 0.4) / figure.bbox.size * figure.dpi, (width / 2, height / 3)
        )
        ax.set_position((left, bottom + up, width - across, height - up))
        ax.set_in_layout(True)  # So that a later `tight_layout` still sees it.


def figure_size(board: Board, cell_inches: float, most_inches: float = 11) -> tuple[float, float]:
    """Room for the grid, and round it for the labels, the scale and the legend."""
    inches = min(cell_inches, most_inches / board.side)
    return max(len(board.columns) * inches + 1.9, 5), max(len(board.rows) * inches + 1.5, 2.6)


def cell_points(ax: Axes, board: Board) -> float:
    """A cell's side in points, or a little less, since the layout is not yet final."""
    width, height = _inches(ax)
    return 72 * min(0.85 * width / len(board.columns), 0.9 * height / len(board.rows))


def _inches(ax: Axes) -> tuple[float, float]:
    share, whole = ax.get_position(original=True), ax.figure.bbox
    return share.width * whole.width / ax.figure.dpi, share.height * whole.height / ax.figure.dpi


def kinds_of(scene: Scene, doomed: Bools | None = None) -> Ints:
    """The kind of each state on the board. Only `FLOOR` has anything drawn on it."""
    board = scene.board
    kinds = np.full(len(board.states), FLOOR)
    if doomed is not None:
        kinds[doomed] = DOOMED
    kinds[scene.unchanged[board.states]] = UNCHANGED
    kinds[board.terminal], kinds[board.walled] = TERMINAL, WALL
    return kinds


def ground_pixels(board: Board, kinds: Ints, colors: Sequence[str] = KIND_COLORS) -> Array:
    return (to_rgba_array(colors) * 255).round().astype(np.uint8)[board.commonest(kinds)]


def show(ax: Axes, board: Board, grid: Array, **options: Any) -> AxesImage:
    """Draw a grid of blocks so that cell (row, column) has its centre at x = column, y = row."""
    top, left = board.rows.start - 0.5, board.columns.start - 0.5
    extent = left, left + board.shape[1] * board.block, top + board.shape[0] * board.block, top
    # Smoothing keeps corridors of a pixel or two from vanishing at random.
    smoothing = "nearest" if board.side <= MOST_SHAPES else "antialiased"
    return ax.imshow(
        grid, extent=extent, origin="upper", aspect="equal", interpolation=smoothing, **options
    )


def mark_ends(ax: Axes, board: Board) -> list[Artist]:
    """Frame the starts and star the finishes. Returns their entries for the legend."""
    entries: list[Artist] = []
    if 0 < board.starts.sum() <= MOST_MARKS and not (board.starts | board.terminal).all():
        frames = board.centres[board.starts, None] + SQUARE * max(0.92, board.side / 80)
        style: dict[str, Any] = {"facecolor": "none", "edgecolor": START_COLOR, "linewidth": 1.6}
        marks = PolyCollection(list(frames), gid="starts", zorder=3, clip_on=False, **style)
        ax.add_collection(marks, autolim=False)
        entries.append(Patch(label="start", **style))
    if 0 < board.finishes.sum() <= MOST_MARKS:
        star: dict[str, Any] = {"marker": "*", "ls": "", "mfc": "white", "mec": "black", "mew": 0.6}
        size = np.clip(0.7 * cell_points(ax, board), 10, 20)
        x, y = board.centres[board.finishes].T
        ax.add_line(Line2D(x, y, ms=size, gid="finishes", zorder=3, clip_on=False, **star))
        entries.append(Line2D([], [], ms=10, label="finish", **star))
    return entries


def kind_entries(scene: Scene, kinds: Ints) -> list[Artist]:
    """The legend's entries for those kinds of cell that are on the board."""
    board = scene.board
    present = np.bincount(kinds, minlength=FLOOR) > 0
    present[WALL] |= len(board.states) < len(board.rows) * len(board.columns)
    present[WALL] &= board.block == 1 or not board.commonest(kinds).all()
    present[TERMINAL] &= not board.finishes.sum() == board.terminal.sum() <= MOST_MARKS
    labels = board.gap, "terminal", scene.unchanged_label, "−∞"
    return [swatch(KIND_COLORS[k], label) for k, label in enumerate(labels) if present[k]]


def swatch(color: str, label: str) -> Patch:
    return Patch(facecolor=color, edgecolor="#555555", linewidth=0.6, label=label)


def add_legend(ax: Axes, entries: Sequence[Artist]) -> None:
    """Put it under the axis label, in as many columns as fit."""
    if not entries:
        return
    widths = sorted((0.45 + 0.062 * len(str(e.get_label())) for e in entries), reverse=True)
    literal_legend(
        ax,
        entries,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -0.4, ax.figure.dpi_scale_trans),
        ncols=max(1, int((np.cumsum(widths) <= _inches(ax)[0]).sum())),
        fontsize=8.5,
        frameon=False,
        handlelength=1.1,
        handleheight=1.1,
        handletextpad=0.5,
        columnspacing=1.2,
    )
