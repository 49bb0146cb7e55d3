"""Two examples small enough to check by hand."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import rlcore as rl
from rlcore.arrays import Floats
from rlcore.plot.figures.page import page
from rlcore.plot.style import COLORS


def grid_3x4(quick: bool) -> Figure:
    """The best move at (2, 1) is left, away from the prize. Q shows that only from sweep 11."""
    grid = rl.problems.grid_3x4()
    solution = rl.value_iteration(grid, sweeps=10)
    figure, (left, right) = page("The 3×4 grid after 10 sweeps of value iteration", (12, 5), "ab")
    rl.plot.values(grid, solution.v, arrows=True, ax=left)
    left.set_title("V, and the best move by a lookahead on it")
    rl.plot.q_triangles(grid, solution, ax=right).set_title("Q of the tenth sweep")
    return figure


def worked_example(quick: bool) -> Figure:
    """What one episode teaches, what a second one adds, and what planning adds with no second."""
    mdp = rl.problems.worked_example()
    blank = rl.init(rl.DynaQ(rl.QLearning(alpha=1, initial_q=-1), 0), mdp, rl.key(0))
    first, exact = _walk(mdp, blank, "SCDCSBADG"), rl.solve(mdp).q
    panels = {
        "At first": (blank.q, blank.q),
        "After the episode S C D C S B A D G": (first.q, blank.q),
        "Then the episode S B A D G": (_walk(mdp, first, "SBADG").q, first.q),
        "Or else the steps S C S": (_walk(mdp, first, "SCS").q, first.q),
        "Or else planning alone": (rl.plan(first, rl.key(0), 1000).q, first.q),
        "The exact values": (exact, exact),
    }
    title = "Q on each move of the worked example, in bold where it has just changed"
    figure, axes = page(title, (13, 6), "abc;def")
    for ax, (name, (q, before)) in zip(axes, panels.items(), strict=True):
        _draw_moves(ax, mdp, q, before)
        ax.set_title(name, size=11)
    return figure


def _walk(mdp: rl.MDP, agent_state: rl.AgentState, path: str) -> rl.AgentState:
    for s, reached in pairwise(map(mdp.state_index, path)):
        steps = (rl.step(mdp, s, a, rl.key(0)) for a in np.flatnonzero(mdp.legal[s]).tolist())
        step = next(step for step in steps if step.next_state == reached)
        agent_state = rl.update(agent_state, step, rl.key(0))
    return agent_state


def _draw_moves(ax: Axes, mdp: rl.MDP, q: Floats, before: Floats) -> None:
    """The states in a line. A move to the right arcs over it, and one to the left under it."""
    ax.set(xlim=(-0.4, mdp.n_states - 0.6), ylim=(-1.4, 1.4), aspect="equal")
    ax.axis("off")
    for s, label in enumerate(mdp.state_labels):
        ring = {"boxstyle": "circle", "facecolor": "white"}
        ax.text(s, 0, str(label), ha="center", va="center", bbox=ring)
    for s, a in np.argwhere(mdp.legal).tolist():
        reached, new = mdp.outcomes(s, a)[0][1], q[s, a] != before[s, a]
        color, weight = (COLORS[5], "bold") if new else ("#444444", "normal")
        bend = 0.3 if abs(reached - s) == 1 else 0.55
        arc = {"connectionstyle": f"arc3,rad={-bend}", "shrinkA": 11, "shrinkB": 11}
        ax.annotate(
            "", (reached, 0), (s, 0), arrowprops={"arrowstyle": "->", "color": color, **arc}
        )
        top = (s + reached) / 2, bend / 2 * (reached - s) + 0.15 * np.sign(reached - s)
        number = f"{q[s, a]:z.0f}".replace("-", "−")
        ax.text(*top, number, ha="center", va="center", color=color, weight=weight)
