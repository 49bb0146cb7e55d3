"""A policy as arrows, or as colours where arrows could not be read."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from rlcore.arrays import Ints
from rlcore.plot import ground
from rlcore.plot.moves import chosen, directions, draw_arrows, why_no_shapes
from rlcore.plot.scene import Scene, scene_of
from rlcore.plot.style import COLORS, plain

# Black would pass for wall. The last two are from Paul Tol's colour-blind-safe "muted" scheme.
ACTION_COLORS = *(color for color in COLORS if color != "#000000"), "#882255", "#332288"


def policy(
    subject: Any,
    learned: Any = None,
    *,
    phase: int | None = None,
    window: tuple[slice, slice] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The greedy action in each cell, as an arrow, or as a dot if it goes nowhere.

    It takes what `values` does. (S,) integers are actions, and (S,) floats are values to look
    one step ahead on. For an array of values or probabilities, all tied actions are drawn.
    Past 100 cells a side, or if actions share a direction, each action gets a colour instead.
    """
    scene = scene_of(subject, learned, phase, window)
    # Where every action is worth -inf, none is better than another.
    board, kinds = scene.board, ground.kinds_of(scene, np.isneginf(scene.best))
    ax = ground.grid_axes(ax, board)
    if why_no_shapes(board, directions(scene.mdp)):
        entries = _color_by_action(ax, scene, kinds)
    else:
        ground.show(ax, board, ground.ground_pixels(board, kinds), gid="ground")
        black = np.zeros((len(kinds), 3))
        entries = draw_arrows(ax, scene, kinds == ground.FLOOR, board.centres, 0.8, black)
    ground.add_legend(ax, entries + ground.kind_entries(scene, kinds) + ground.mark_ends(ax, board))
    return ax


def _color_by_action(ax: Axes, scene: Scene, kinds: Ints) -> list[Artist]:
    floor = kinds == ground.FLOOR
    used, ranks = np.unique(chosen(scene).argmax(axis=1)[floor], return_inverse=True)
    if len(used) > len(ACTION_COLORS):
        raise ValueError(
            f"the policy takes {len(used)} actions, and only {len(ACTION_COLORS)} colours can be "
            "told apart"
        )
    painted = kinds.copy()
    painted[floor] = len(ground.KIND_COLORS) + ranks
    pixels = ground.ground_pixels(scene.board, painted, ground.KIND_COLORS + ACTION_COLORS)
    ground.show(ax, scene.board, pixels, gid="ground")
    labels = [plain(scene.mdp.action_labels[a]) for a in used]
    return list(map(ground.swatch, ACTION_COLORS, labels))
