"""The lecture's experiments: Double Q and Dyna over it, in a large maze."""

from __future__ import annotations

from matplotlib.figure import Figure

import rlcore as rl
from rlcore.plot.figures.page import mark_swap, page, seeds

LEARNER = rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)
AGENTS = {"Double Q": LEARNER, "Dyna-Q": rl.DynaQ(LEARNER)}


def maze_values(quick: bool) -> Figure:
    """Both views of Q. Double Q has learned only the cells near its path."""
    maze, episodes = rl.load_maze("complex"), _episodes(quick)
    figure, axes = page(f"Values after {episodes:,} episodes", (13, 7.6), "ab;cd")
    runs = {name: rl.train(a, maze, rl.key(0), episodes=episodes) for name, a in AGENTS.items()}
    lowest = min(run.state.q.mean(axis=1).min() for run in runs.values())
    panels = [(view, name) for view in ("max", "mean") for name in runs]
    for ax, (view, name) in zip(axes, panels, strict=True):
        rl.plot.values(runs[name], view=view, limits=(lowest, 0), ax=ax).set_title(name)
    return figure


def maze_learning(quick: bool) -> dict[str, rl.Run]:
    """The first episodes, in which the values spread back from the finish."""
    maze, episodes = rl.load_maze("complex"), 10 if quick else 200
    return {name: rl.train(a, maze, rl.key(0), episodes=episodes) for name, a in AGENTS.items()}


def maze_policy(quick: bool) -> Figure:
    run = rl.train(AGENTS["Dyna-Q"], rl.load_maze("complex"), rl.key(0), episodes=_episodes(quick))
    figure, (ax,) = page(f"Dyna-Q's values and policy after {run.episodes:,} episodes", (11, 6))
    rl.plot.values(run, arrows=True, ax=ax)
    return figure


def steps_per_episode(quick: bool) -> Figure:
    """Planning shortens the early episodes. In the end both take about 114 steps."""
    maze = rl.load_maze("complex")
    result = rl.compare(AGENTS, maze, seeds=seeds(quick), episodes=_episodes(quick))
    figure, (early, whole) = page("Steps per episode in the maze", (11, 4.4), "ab", sharey=True)
    first = rl.compare(AGENTS, maze, seeds=seeds(quick), episodes=300)
    rl.plot.learning_curves(result, every=10, ax=whole).set_title("the whole run")
    rl.plot.learning_curves(first, ax=early).set_title("the first 300 episodes")
    return figure


def value_error(quick: bool) -> Figure:
    """Without planning, the cells away from the path keep wrong values."""
    maze, episodes = rl.load_maze("complex"), _episodes(quick)
    error = rl.value_error(maze)
    result = rl.compare(AGENTS, maze, seeds=seeds(quick), episodes=episodes, measure=error)
    figure, (ax,) = page("Distance from the exact values in the maze")
    rl.plot.learning_curves(result, ax=ax).set_ylim(bottom=0)
    return figure


def changing_maze(quick: bool) -> Figure:
    """The old way is blocked, so both agents must find the new one."""
    return _after_a_swap("changing", "The old way closes and a shorter one opens", quick)


def shortcut_maze(quick: bool) -> Figure:
    """The old way still works, so only curiosity leads quickly to the new one."""
    return _after_a_swap("shortcut", "A shortcut opens and the old way stays", quick)


def _after_a_swap(name: str, title: str, quick: bool) -> Figure:
    maze, episodes = rl.load_maze(name), 700 if quick else 3000
    agents = {"Dyna-Q": rl.DynaQ(LEARNER), "Dyna-Q+": rl.DynaQPlus(LEARNER)}
    result = rl.compare(agents, maze, seeds=seeds(quick), episodes=episodes)
    figure, (curves, *maps) = page(title, (12, 7.6), "aa;bc")
    mark_swap(rl.plot.learning_curves(result, every=20, ax=curves), maze.swap[0])
    for ax, (label, agent) in zip(maps, agents.items(), strict=True):
        run = rl.train(agent, maze, rl.key(0), episodes=700)
        rl.plot.values(run, limits=(-125, 0), ax=ax).set_title(f"{label} after 700 episodes")
    return figure


def _episodes(quick: bool) -> int:
    return 500 if quick else 5000
