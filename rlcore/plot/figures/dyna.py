"""Planning and learning: chapter 8 of Sutton and Barto, Reinforcement Learning, second edition."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

import rlcore as rl
from rlcore.agents.dyna_q import ModelBased
from rlcore.arrays import Ints
from rlcore.plot.figures.page import mark_swap, page, seeds
from rlcore.plot.style import COLORS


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


def example_8_4(quick: bool) -> Figure:
    """Prioritized sweeping spends its updates where values have just changed."""
    scales = [(1, 1), (1, 2), (2, 2), (2, 4), (4, 4)][: 2 if quick else None]
    mazes = [rl.problems.dyna_maze(scale) for scale in scales]
    sizes, keys = [maze.n_states for maze in mazes], [rl.key(seed) for seed in seeds(quick)]
    learner = rl.QLearning(alpha=1)
    agents = {"Dyna-Q": rl.DynaQ(learner), "Prioritized sweeping": rl.PrioritizedSweeping(learner)}
    figure, (ax,) = page("Example 8.4: prioritized sweeping in ever finer mazes")
    for (name, agent), color in zip(agents.items(), COLORS, strict=False):
        updates = [[_updates_to_solve(agent, maze, key) for key in keys] for maze in mazes]
        low, median, high = np.percentile(updates, [25, 50, 75], axis=1)
        ax.loglog(sizes, median, "o-", color=color, label=name)
        ax.fill_between(sizes, low, high, color=color, alpha=0.22, linewidth=0)
    ax.set(xlabel="states", ylabel="updates to a path within 20% of the shortest")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.set_xticks([], minor=True)
    ax.legend(title=f"median of {len(keys)} seeds, and quartiles", title_fontsize=8.5)
    return figure


def _updates_to_solve(agent: ModelBased, maze: rl.Maze, key: rl.Key) -> int:
    """Real and planned ones. Sweeping is charged its whole allowance once it has any error."""
    mdp = maze.mdp_at()
    longest = int(1.2 * _path_length(mdp, rl.solve(mdp).policy, mdp.n_states))
    run = rl.train(agent, maze, key, episodes=1)
    idle = run.steps - 1 if isinstance(agent, rl.PrioritizedSweeping) else 0
    while _path_length(mdp, run.state.policy, longest + 1) > longest:
        run = rl.advance(run, episodes=1)
    return run.steps + agent.planning_steps * (run.steps - idle)


def _path_length(mdp: rl.MDP, policy: Ints, most: int) -> int:
    s, steps = rl.reset(mdp, rl.key(0)), 0
    while steps < most and not mdp.terminal[s]:
        s, steps = mdp.outcomes(s, policy[s])[0][1], steps + 1
    return steps
