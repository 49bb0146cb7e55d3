"""Every action's value, as the part of its cell that the action points to."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from rlcore.arrays import Bools
from rlcore.plot import ground
from rlcore.plot.moves import directions, why_no_shapes
from rlcore.plot.scale import add_colorbar, norm_for, write_numbers
from rlcore.plot.scene import action_values_of, scene_of
from rlcore.plot.style import SCALE, plain

SQUARE = ground.SQUARE @ [1, 1j]


def q_triangles(
    subject: Any,
    learned: Any = None,
    *,
    limits: tuple[float, float] | None = None,
    phase: int | None = None,
    window: tuple[slice, slice] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Q as four triangles a cell, or eight wedges with diagonal moves. It takes what `values` does.

    An action that goes nowhere is a square in the middle, and an illegal one is left blank.
    Past 100 cells a side it asks for a `window`.
    """
    scene = scene_of(subject, learned, phase, window)
    board, kinds, ways = scene.board, ground.kinds_of(scene), directions(scene.mdp)
    legal = scene.mdp.legal[board.states] & (kinds == ground.FLOOR)[:, None]
    if reason := why_no_shapes(board, ways) or _why_no_middle(legal, ways):
        raise ValueError(f"cannot draw triangles, as {reason}")
    order = np.argsort(ways == 0, kind="stable")  # The middle is drawn last, over the triangles.
    ranks, cells = np.nonzero(legal.T[order])
    actions = order[ranks]
    q = action_values_of(scene, "q_triangles")[board.states[cells], actions]
    diagonal = bool((ways.real * ways.imag).any())
    alone = ~legal[:, ways != 0].any(axis=1)[cells, None]
    outlines = np.where(alone, SQUARE, _outlines(ways, diagonal)[actions])
    corners = board.centres[cells, None] + np.stack([outlines.real, outlines.imag], axis=-1)

    norm, ax = norm_for(q, limits), ground.grid_axes(ax, board, 1.2)
    points, doomed = ground.cell_points(ax, board), ground.KIND_COLORS[ground.DOOMED]
    ground.show(ax, board, ground.ground_pixels(board, kinds), gid="ground")
    shapes = PolyCollection(corners, array=q, cmap=SCALE.with_extremes(bad=doomed), norm=norm)
    shapes.set(edgecolor="white", linewidth=min(0.8, points / 60), gid="q")
    ax.add_collection(shapes, autolim=False)
    add_colorbar(ax, shapes, "Q")
    places = board.centres[cells] + 0.34 * np.stack([ways.real, ways.imag], axis=1)[actions]
    write_numbers(ax, places, q, norm, (0.26 if diagonal else 0.36) * points)
    entries = ground.kind_entries(scene, kinds) + ground.mark_ends(ax, board)
    if np.isneginf(q).any():
        entries.append(ground.swatch(doomed, "−∞"))
    for a in np.unique(actions[ways[actions] == 0]):
        entries.append(ground.swatch("none", f"square: {plain(scene.mdp.action_labels[a])}"))
    ground.add_legend(ax, entries)
    return ax


def _why_no_middle(legal: Bools, ways: Any) -> str | None:
    crowded = (legal[:, ways == 0].sum(axis=1) > 1).any()
    return "a state has several actions that go nowhere, and only one middle" if crowded else None


def _outlines(ways: Any, diagonal: bool) -> Any:
    """(A, 4) corners as x + iy: the cell's centre and three points on its edge, or a square."""
    half_angle = np.pi / (8 if diagonal else 4)
    rays = ways[:, None] * np.exp(1j * half_angle * np.array([-1, 0, 1]))
    edge = rays / (2 * np.maximum(np.maximum(abs(rays.real), abs(rays.imag)), 0.5))
    return np.where(ways[:, None] == 0, 0.32 * SQUARE, np.pad(edge, ((0, 0), (1, 0))))
