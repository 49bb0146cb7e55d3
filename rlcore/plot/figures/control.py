"""Learning without a model: chapters 5 to 7 of Sutton and Barto, Reinforcement Learning."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

import rlcore as rl
from rlcore.arrays import Ints
from rlcore.plot.figures.page import page, seeds
from rlcore.plot.style import COLORS


def cliff_walking(quick: bool) -> Figure:
    """Q-learning learns the path along the edge, and falls off it while it explores."""
    kinds = {"SARSA": rl.Sarsa, "Q-learning": rl.QLearning, "Expected SARSA": rl.ExpectedSarsa}
    agents = {name: kind(alpha=0.5) for name, kind in kinds.items()}
    result = rl.compare(agents, rl.problems.cliff_walking(), seeds=seeds(quick, 100), episodes=500)
    figure, (ax, *maps) = page("Example 6.6: cliff walking", (12, 6.4), "aaa;aaa;bcd")
    rl.plot.learning_curves(result, of="return", every=10, ax=ax).set_ylim(-100, 0)
    for panel, (name, runs) in zip(maps, result.runs.items(), strict=True):
        rl.plot.policy(runs[0], ax=panel).set_title(name)
    return figure


def maximization_bias(quick: bool) -> Figure:
    """The largest of ten noisy estimates looks good, though every bet loses on average."""
    agents = {"Q-learning": rl.QLearning(), "Double Q": rl.DoubleQ()}
    mdp = rl.problems.maximization_bias()
    result = rl.compare(agents, mdp, seeds=seeds(quick, 1000), episodes=300)
    figure, (ax,) = page("Example 6.7: maximization bias")
    # An episode takes one step to the right or two to the left, so its length tells which.
    rl.plot.learning_curves(result, ax=ax).set(ylabel='share of "left" from A', ylim=(1, 2))
    ax.yaxis.set_major_formatter(lambda length, _: f"{length - 1:.0%}")
    ax.axhline(1.05, color="#555555", linestyle=":", linewidth=1)
    ax.text(0, 1.04, "the least that ε = 0.1 allows", va="top", size=8.5)
    return figure


def random_walk(quick: bool) -> Figure:
    """With one action, n-step SARSA is n-step TD. A middling n does best."""
    walk, alphas = rl.problems.random_walk(), [0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0]
    error = rl.value_error(walk)
    unlearned = error(rl.train(rl.NStepSarsa(), walk, rl.key(0), steps=0))
    figure, (ax,) = page("Figure 7.2: n-step TD on the 19-state random walk")
    for n, color in zip((1, 2, 4, 8, 16, 64), COLORS, strict=False):
        agents = {str(alpha): rl.NStepSarsa(n=n, alpha=alpha) for alpha in alphas[1:]}
        result = rl.compare(agents, walk, seeds=seeds(quick, 20), episodes=10, measure=error)
        errors = [result.curve(name).mean.mean() for name in agents]
        ax.plot(alphas, [unlearned, *errors], ".-", color=color, label=f"n = {n}")
    ax.set(xlabel="α", ylabel="RMS error of V over the first 10 episodes", ylim=(0.24, 0.56))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def racetrack(quick: bool) -> Figure:
    """Off-policy Monte Carlo's greedy races from each start, beside the best ones."""
    track, episodes = rl.problems.racetrack(), 2000 if quick else 300_000
    run = rl.train(rl.OffPolicyMonteCarlo(initial_q=-100), track, rl.key(0), episodes=episodes)
    policies = {f"Off-policy Monte Carlo, {episodes:,} episodes": run.state.policy}
    policies["Optimal"] = rl.solve(track).policy
    figure, axes = page(
        "Exercise 5.12: the racetrack, driven without noise (× is a crash)", (9.4, 6.2), "ab"
    )
    for ax, (name, policy) in zip(axes, policies.items(), strict=True):
        rows = rl.problems.tracks.RIGHT_TURN.split()
        shades = {"#": 0.11, ".": 0.96, "S": 0.75, "F": 0.75}
        ax.imshow([[shades[symbol] for symbol in row] for row in rows], "gray", vmin=0, vmax=1)
        for race, color in zip(_races(track, policy), COLORS, strict=False):
            ax.plot(race[:, 1], race[:, 0], ".-", color=color)
            if rows[race[-1, 0]][race[-1, 1]] != "F":
                ax.plot(race[-1, 1], race[-1, 0], "X", color=color, markersize=9)
        steps = -rl.evaluate_policy(track, policy).start_value
        ax.set(
            title=f"{name}\n{steps:.2f} steps on average with noise", xlabel="column", ylabel="row"
        )
        ax.locator_params(integer=True)
    return figure


def _races(track: rl.MDP, policy: Ints) -> list[Ints]:
    """The cars from each start, when every step has its likeliest outcome, up to any crash."""
    races, starts = [], track.world.starts.tolist()
    for s in starts:
        states = [s]
        while not track.terminal[s]:
            s = max(track.outcomes(s, policy[s]))[1]
            if s in starts:
                break
            states.append(s)
        races.append(np.array([track.state_labels[s] for s in states]))
    return races
