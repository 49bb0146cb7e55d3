"""Sutton and Barto's control figures, with means and spreads from independent implementations."""

from itertools import product

import numpy as np
import pytest

import rlcore as rl


def runs(agent, problem, count, **budget):
    return [rl.train(agent, problem, rl.key(seed), **budget) for seed in range(count)]


@pytest.mark.parametrize(
    ("kind", "mean", "spread"),
    [(rl.Sarsa, -27.1, 8.1), (rl.QLearning, -49.7, 7.6), (rl.ExpectedSarsa, -20.8, 2.0)],
)
def test_cliff_walking(kind, mean, spread):
    """Example 6.6: the mean return of episodes 401 to 500."""
    found = runs(kind(alpha=0.5), rl.problems.cliff_walking(), 25, episodes=500)
    returns = [run.episode_returns[400:].mean() for run in found]
    assert np.mean(returns) == pytest.approx(mean, abs=3 * spread / 25**0.5)


def test_q_learning_values_the_path_along_the_cliff():
    cliff = rl.problems.cliff_walking()
    (run,) = runs(rl.QLearning(alpha=0.5), cliff, 1, episodes=500)
    assert cliff.start @ run.state.v == pytest.approx(-13, abs=1e-6)


def test_maximization_bias():
    """Figure 6.5: the share of episodes that go left, and so take two steps."""

    def left(agent):
        found = runs(agent, rl.problems.maximization_bias(), 300, episodes=105)
        return np.mean([run.episode_lengths == 2 for run in found], axis=0)

    single, double = left(rl.QLearning()), left(rl.DoubleQ())
    assert single.max() == pytest.approx(0.94, abs=0.04)
    assert single[94:].mean() == pytest.approx(0.46, abs=0.08)
    assert double[94:].mean() == pytest.approx(0.09, abs=0.04)


def test_windy_grid():
    """Example 6.5: the shortest path takes 15 steps, and SARSA's about 17 as it explores."""
    windy = rl.problems.windy_grid()
    (greedy,) = runs(rl.QLearning(alpha=0.5), windy, 1, episodes=1000)
    assert windy.start @ greedy.state.v == pytest.approx(-15, abs=1e-6)
    found = runs(rl.Sarsa(alpha=0.5), windy, 10, episodes=400)
    lengths = np.concatenate([run.episode_lengths[200:] for run in found])
    assert lengths.min() == 15
    assert 16 <= np.median(lengths) <= 20


def test_a_few_steps_are_best_on_the_random_walk():
    """Figure 7.2: the RMS error over the first 10 episodes."""
    walk = rl.problems.random_walk()
    states = [walk.state_index(s) for s in range(1, 20)]
    truth = np.arange(-9, 10) / 10

    def errors(agent, seed):
        run = rl.train(agent, walk, rl.key(seed), steps=0)
        for _ in range(10):
            run = rl.advance(run, episodes=1)
            yield np.sqrt(np.mean((run.state.v[states] - truth) ** 2))

    error = {
        (n, alpha): np.mean([[*errors(rl.NStepSarsa(n=n, alpha=alpha), s)] for s in range(12)])
        for n, alpha in product([1, 4, 64], [0.1, 0.4, 0.8])
    }
    best_alpha = {n: min([0.1, 0.4, 0.8], key=lambda alpha: error[n, alpha]) for n in (1, 4, 64)}
    assert best_alpha == {1: 0.8, 4: 0.4, 64: 0.1}
    assert error[4, 0.4] < error[1, 0.8] < error[64, 0.1]


def test_q_learning_approaches_q_star_on_the_slippery_lake():
    lake = rl.parse_maze("SFFF\nFHFH\nFFFH\nHFFG", format="frozenlake", gamma=0.9, slip=2 / 3)
    best = rl.solve(lake).q
    agent = rl.QLearning(alpha=rl.ByVisits(0.6), behavior=rl.EpsilonGreedy(1.0))
    errors = [
        np.mean([abs(run.state.q - best).max() for run in runs(agent, lake, 2, steps=steps)])
        for steps in (3_000, 30_000, 300_000)
    ]
    assert errors[0] > 1.5 * errors[1] > 1.5**2 * errors[2]
    assert errors[2] < 0.1 * best.max()
