"""Each state's value as a colour."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rlcore.arrays import Floats, Ints
from rlcore.plot import ground
from rlcore.plot.moves import draw_arrows
from rlcore.plot.scale import add_colorbar, norm_for, write_numbers
from rlcore.plot.scene import Scene, action_values_of, scene_of
from rlcore.plot.style import SCALE, ink_on


def values(
    subject: Any,
    learned: Any = None,
    *,
    view: str = "max",
    arrows: bool = False,
    limits: tuple[float, float] | None = None,
    phase: int | None = None,
    window: tuple[slice, slice] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A heat map of the "max" or the "mean" of each state's Q over its legal actions.

    Pass a Run, or a problem and then a Run, AgentState, Solution, (S,) values or (S, A) action
    values. `arrows` adds the greedy policy, and `limits` fixes the ends of the scale. `phase`
    picks a changing maze's walls, and `window`, such as `np.s_[0:20, 30:70]`, a part of the grid.
    """
    scene = scene_of(subject, learned, phase, window)
    board, (heat, kinds) = scene.board, heat_of(scene, view)
    norm = norm_for(heat, limits)
    ax = ground.grid_axes(ax, board, 0.9 if board.side <= 5 else 0.6)
    ground.show(ax, board, ground.ground_pixels(board, kinds), gid="ground")
    image = ground.show(ax, board, board.means(heat), cmap=SCALE, norm=norm, gid="values")
    add_colorbar(ax, image, f"{view} Q" if scene.table.ndim == 2 else "V")
    entries = ground.kind_entries(scene, kinds) + ground.mark_ends(ax, board)
    places, room = board.centres, 0.8 * ground.cell_points(ax, board)
    numbered = write_numbers(ax, np.add(places, (0, 0.24 * arrows)), heat, norm, room)
    if arrows:
        places = places - (0, 0.16 * numbered)
        size, inks = 0.45 if numbered else 0.8, ink_on(SCALE(norm(heat)))
        entries += draw_arrows(ax, scene, kinds == ground.FLOOR, places, size, inks)
    ground.add_legend(ax, entries)
    return ax


def heat_of(scene: Scene, view: str) -> tuple[Floats, Ints]:
    """For each state on the board, its value or NaN if it shows none, and its kind."""
    if view not in ("max", "mean"):
        raise ValueError(f"view must be 'max' or 'mean', not {view!r}")
    states = scene.board.states
    if view == "mean":
        q, legal = action_values_of(scene, "the mean view")[states], scene.mdp.legal[states]
        heat = q.sum(axis=1, where=legal) / np.maximum(legal.sum(axis=1), 1)
    else:
        heat = scene.best
    kinds = ground.kinds_of(scene, np.isneginf(heat))
    return np.where(kinds == ground.FLOOR, heat, np.nan), kinds
