"""The lecture's 30 seeds on its maze, against figures from an independent program."""

import numpy as np
import pytest

import rlcore as rl

MAZE = rl.load_maze("complex")
SHORTEST = {(20, 2): 104, (20, 3): 103, (20, 4): 102, (20, 5): 101, (20, 6): 100, (20, 7): 101}


@pytest.fixture(scope="module")
def table():
    learner = rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)
    agents = {"Double Q": learner, "Dyna-Q": rl.DynaQ(learner)}
    error = rl.value_error(MAZE)
    return rl.compare(agents, MAZE, seeds=range(30), episodes=5000, every=5000, measure=error)


def near(mean, deviation):
    """Two means of 30 seeds differ with a standard error of deviation·√(2/30). Allow three."""
    return pytest.approx(mean, abs=3 * deviation * np.sqrt(2 / 30))


def is_optimal(run):
    policy = run.state.policy
    for cell, length in SHORTEST.items():
        s = MAZE.state_index(cell)
        for _ in range(length):
            [(_, s, _, ended)] = MAZE.mdp_at().outcomes(s, policy[s])
        if not ended:
            return False
    return True


@pytest.mark.parametrize(
    ("name", "early", "error", "late"),
    [("Double Q", (3901, 153), (21.3, 0.8), 115.4), ("Dyna-Q", (1088, 102), (0.43, 0.69), 113.9)],
)
def test_steps_and_errors(table, name, early, error, late):
    lengths = np.array([run.episode_lengths for run in table.runs[name]])
    assert lengths[:, 10:50].mean() == near(*early)
    assert table.curve(name).mean[-1] == near(*error)
    # How ties among shortest paths fall moves this a little. If all are shared, it is 114.34.
    assert lengths[:, -500:].mean() == pytest.approx(late, rel=0.01)


def test_how_often_the_greedy_policy_is_optimal(table):
    share = 11 / 30
    assert np.mean([*map(is_optimal, table.runs["Double Q"])]) == near(
        share, np.sqrt(share * (1 - share))
    )
    assert all(map(is_optimal, table.runs["Dyna-Q"]))
