"""Which way each action points, which actions a policy takes, and their arrows."""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from rlcore.arrays import Bools, Floats, Ints
from rlcore.mdp import MDP
from rlcore.planning import action_values
from rlcore.plot.board import Board, cells_of
from rlcore.plot.ground import MOST_SHAPES
from rlcore.plot.scene import Scene
from rlcore.plot.style import plain
from rlcore.problems.formats import MOVES

# Outlines of length 1 as x + iy, which a product turns.
_HALF_ARROW = np.array([-0.5 + 0.07j, 0.02 + 0.07j, 0.02 + 0.3j, 0.5])
ARROW = np.concatenate([_HALF_ARROW, _HALF_ARROW[::-1].conj()])
DOT = 0.2 * np.exp(2j * np.pi * np.arange(len(ARROW)) / len(ARROW))


def directions(mdp: MDP) -> Any:
    """Each action's direction as x + iy of length 1, or 0 if it has none.

    An action that is not named for a direction points the way that it mostly moves the agent.
    """
    steps = [MOVES.get(str(label).lower()) for label in mdp.action_labels]
    if None in steps:
        steps = [step or seen for step, seen in zip(steps, _usual_steps(mdp), strict=True)]
    down, right = np.array(steps).T
    return (right + 1j * down) / np.maximum(np.hypot(right, down), 1)


def _usual_steps(mdp: MDP) -> Ints:
    cells, entries = cells_of(mdp), mdp.entries
    pairs = np.repeat(np.arange(len(entries.offsets) - 1), np.diff(entries.offsets))
    steps = cells[entries.next_states] - cells[pairs // mdp.n_actions]
    weights = entries.probabilities * (abs(steps).max(axis=1) <= 1)  # A jump shows no direction.
    sums = np.stack(
        [np.bincount(pairs % mdp.n_actions, weights * line, mdp.n_actions) for line in steps.T], 1
    )
    return (sums / np.maximum(abs(sums).max(axis=1, keepdims=True), 1e-9)).round().astype(int)


def why_no_shapes(board: Board, ways: Any) -> str | None:
    """What stands in the way of a shape for each action in each cell, if anything does."""
    if board.side > MOST_SHAPES:
        return (
            f"a grid of {len(board.rows):,} by {len(board.columns):,} cells is too fine for them: "
            f"pass a window of at most {MOST_SHAPES} a side, such as window=np.s_[:40, :40]"
        )
    if len(set(ways[ways != 0])) < np.count_nonzero(ways) or not ways.any():
        return "the actions do not each go their own way: name them 'up', 'left' and so on"
    return None


def chosen(scene: Scene) -> Bools:
    """(states on the board, A): the scene's own policy, or else all the best actions."""
    mdp, table, states = scene.mdp, scene.table, scene.board.states
    if scene.actions is not None or table.dtype.kind == "i":
        actions = table if scene.actions is None else scene.actions
        taken = actions[:, None] == np.arange(mdp.n_actions)
        for s in np.flatnonzero(~(taken & mdp.legal).any(axis=1) & ~mdp.terminal)[:1]:
            raise ValueError(f"action {actions[s]} is not legal in state {mdp.state_labels[s]!r}")
        return taken[states]
    q = (table if table.ndim == 2 else action_values(mdp, table))[states]
    return np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-12, atol=0) & mdp.legal[states]


def draw_arrows(
    ax: Axes, scene: Scene, shown: Bools, places: Floats, size: float, inks: Floats
) -> list[Artist]:
    """An arrow or a dot for each action taken where `shown`. Returns entries for the legend."""
    ways, taken = directions(scene.mdp), chosen(scene) & shown[:, None]
    if reason := why_no_shapes(scene.board, ways):
        raise ValueError(f"cannot draw arrows, as {reason}")
    cells, actions = np.nonzero(taken)
    way, tied = ways[actions, None], taken.sum(axis=1)[cells, None] > 1
    outlines = np.where(way == 0, DOT, way * ARROW)
    outlines = np.where(tied, 0.55 * outlines + 0.3 * way, outlines) * size
    corners = places[cells, None] + np.stack([outlines.real, outlines.imag], axis=-1)
    arrows = PolyCollection(corners, facecolors=inks[cells], linewidths=0, gid="arrows", zorder=2.5)  # type: ignore[arg-type]
    ax.add_collection(arrows, autolim=False)
    dots = list(compress(scene.mdp.action_labels, taken.any(axis=0) & (ways == 0)))
    label = plain(" or ".join(map(str, dots)))
    return [Line2D([], [], marker="o", ls="", color="black", label=label)] if dots else []
