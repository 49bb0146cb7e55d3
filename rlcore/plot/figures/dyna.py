"""Planning and learning: chapter 8 of Sutton and Barto, Reinforcement Learning, second edition."""

from __future__ import annotations

from matplotlib.figure import Figure

import rlcore as rl
from rlcore.plot.figures.page import mark_swap, page, seeds


def figure_8_2(quick: bool) -> Figure:
    """The more planning, the sooner episodes come near the shortest, of 14 steps."""
    agents = {f"{n} planning steps": rl.DynaQ(rl.QLearning(alpha=0.1), n) for n in (0, 5, 50)}
    result = rl.compare(agents, rl.problems.dyna_maze(), seeds=seeds(quick), episodes=50)
    figure, (ax,) = page("Figure 8.2: Dyna-Q in a small maze")
    rl.plot.learning_curves(result, ax=ax)
    return figure


def figure_8_4(quick: bool) -> Figure:
    """Dyna-Q is often stuck at the new wall, while Dyna-Q+ goes to look for another way."""
    maze = rl.problems.blocking_maze()
    return _rewards("Figure 8.4: the blocking maze", maze, 3000, 10, 1e-4, quick)


def figure_8_5(quick: bool) -> Figure:
    """Only Dyna-Q+ finds the shortcut, so only its curve grows steeper."""
    maze = rl.problems.shortcut_maze()
    return _rewards("Figure 8.5: the shortcut maze", maze, 6000, 50, 1e-3, quick)


def _rewards(title: str, maze: rl.Maze, steps: int, n: int, novelty: float, quick: bool) -> Figure:
    learner = rl.QLearning(alpha=1)
    agents = {"Dyna-Q": rl.DynaQ(learner, n), "Dyna-Q+": rl.DynaQPlus(learner, n, novelty)}
    result = rl.compare(
        agents, maze, seeds=seeds(quick), steps=steps, measure=lambda run: run.total_reward
    )
    figure, (ax, *maps) = page(title, (10.5, 5.6), "ab;ac", width_ratios=(1.9, 1))
    rl.plot.learning_curves(result, ax=ax).set_ylabel("cumulative reward")
    mark_swap(ax, maze.swap[1])
    for phase, name in enumerate(("before", "after")):
        best = rl.solve(maze.phases[phase])
        rl.plot.policy(maze, best, phase=phase, ax=maps[phase]).set_title(f"a best policy {name}")
    return figure
