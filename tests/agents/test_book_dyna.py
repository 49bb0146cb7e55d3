"""The experiments of Sutton and Barto's chapter 8, and the lecture's mazes that change.

Expected figures are a mean and a standard deviation over seeds, from an independent program.
"""

import math

import numpy as np
import pytest

import rlcore as rl
from scripts.lecture_dyna_q_plus import LectureDynaQPlus
from tests.agents.planning import path_length, shortest, starts

KEYS = [rl.key(seed) for seed in range(30)]
EXACT = rl.QLearning(alpha=1)
LECTURE = rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)


def assert_like(results, mean, deviation):
    """Within three standard errors of a difference between two such means."""
    assert np.mean(results) == pytest.approx(mean, abs=3 * deviation * math.sqrt(2 / len(results)))


def count_optimal(runs):
    mdp = runs[0].problem.phases[-1]
    best = {s: shortest(mdp, s) for s in starts(mdp)}
    policies = (run.state.policy for run in runs)
    return sum(all(path_length(mdp, p, s) == n for s, n in best.items()) for p in policies)


@pytest.mark.parametrize(("n", "mean", "deviation"), [(0, 4079, 976), (5, 1034, 83), (50, 848, 70)])
def test_figure_8_2(n, mean, deviation):
    agent, maze = rl.DynaQ(rl.QLearning(), n), rl.problems.dyna_maze()
    runs = [rl.train(agent, maze, key, episodes=50) for key in KEYS]
    assert_like([run.episode_lengths[1:].sum() for run in runs], mean, deviation)


@pytest.mark.parametrize(
    ("agent", "mean", "deviation"),
    [(rl.DynaQ(EXACT, 10), 81, 44), (rl.DynaQPlus(EXACT, 10, 1e-4), 135, 12)],
)
def test_figure_8_4(agent, mean, deviation):
    runs = [rl.train(agent, rl.problems.blocking_maze(), key, steps=3000) for key in KEYS]
    assert_like([run.total_reward for run in runs], mean, deviation)


@pytest.mark.parametrize(
    ("agent", "mean", "deviation", "found"),
    [(rl.DynaQ(EXACT, 50), 286, 31, 0), (rl.DynaQPlus(EXACT, 50, 1e-3), 363, 8, 30)],
)
def test_figure_8_5(agent, mean, deviation, found):
    runs = [rl.train(agent, rl.problems.shortcut_maze(), key, steps=6000) for key in KEYS]
    assert_like([run.total_reward for run in runs], mean, deviation)
    assert count_optimal(runs) == found


def updates_to_a_short_path(agent, maze, key):
    """An upper bound for sweeping, which plans nothing before the first reward and less after."""
    mdp = maze.mdp_at()
    (start,) = starts(mdp)
    run, longest = rl.train(agent, maze, key, episodes=1), 1.2 * shortest(mdp, start)
    idle = run.steps - 1 if isinstance(agent, rl.PrioritizedSweeping) else 0
    while path_length(mdp, run.state.policy, start) > longest and run.episodes < 300:
        run = rl.advance(run, episodes=1)
    return run.steps + agent.planning_steps * (run.steps - idle)


@pytest.mark.parametrize(("scale", "sweeping", "dyna"), [(1, 1058, 5316), (4, 20546, 126438)])
def test_example_8_4(scale, sweeping, dyna):
    maze = rl.problems.dyna_maze(scale)
    ours = [
        np.median([updates_to_a_short_path(kind(EXACT), maze, key) for key in KEYS])
        for kind in (rl.PrioritizedSweeping, rl.DynaQ)
    ]
    assert ours[0] < 1.5 * sweeping
    assert dyna / 1.5 < ours[1] < 1.5 * dyna


def lecture_runs(agent, maze, keys=KEYS):
    return [rl.train(agent, maze, key, episodes=5000, steps=3_000_000) for key in keys]


def test_dyna_q_adapts_to_the_changing_maze():
    runs = lecture_runs(rl.DynaQ(LECTURE), rl.load_maze("changing"))
    assert count_optimal(runs) == 30
    assert 25_000 < np.median([run.episode_lengths[500] for run in runs]) < 45_000


def dead_end():
    """The shortcut opens in a corner that no good route passes."""
    rows = [" " * 17 + "F", *[""] * 5, " " + "W" * 16 + "T", *[""] * 3, " " * 10 + "S"]
    return rl.parse_maze("\n".join(rows), swap_at_episode=500)


@pytest.mark.parametrize("novelty", [0.003, 0.03, 1])
@pytest.mark.parametrize("name", ["changing", "shortcut", "dead end"])
def test_dyna_q_plus_ends_optimal(name, novelty):
    maze = dead_end() if name == "dead end" else rl.load_maze(name)
    runs = lecture_runs(rl.DynaQPlus(LECTURE, novelty=novelty), maze, KEYS[:6])
    assert count_optimal(runs) == 6
    assert all(run.episodes == 5000 and run.state.v.max() <= 0.5 for run in runs)


def test_dyna_q_plus_finds_the_shortcut_in_a_fifth_of_the_episodes():
    def median_wait(agent):
        runs = lecture_runs(agent, rl.load_maze("shortcut"))
        # The long way takes at least 100 steps.
        return np.median([np.argmax(np.append(run.episode_lengths[500:], 0) < 100) for run in runs])

    assert median_wait(rl.DynaQPlus(LECTURE)) <= median_wait(rl.DynaQ(LECTURE)) / 5


def test_the_lectures_own_version_stalls_and_reports_its_bonus():
    agent = LectureDynaQPlus(LECTURE, novelty=0.1)
    run = rl.train(agent, rl.load_maze("shortcut"), KEYS[0], steps=1_000_000)
    assert run.episodes < 100
    assert run.state.v.max() > 100
