import numpy as np
import pytest
from scipy import stats

import rlcore as rl

KEYS = rl.split(rl.key(0), 4000)


@pytest.mark.parametrize("n", [2, 5, 30])
def test_starts_and_outcomes_follow_their_probabilities(n):
    chances = np.arange(1, n + 1) / (n * (n + 1) / 2)
    R = np.broadcast_to(np.arange(n), (n, 1, n))
    mdp = rl.MDP.from_arrays(np.tile(chances, (n, 1, 1)), R, gamma=1, start=chances, terminal=[0])
    steps = [rl.step(mdp, 1, 0, key) for key in KEYS]
    assert all((t.reward, t.terminated) == (t.next_state, t.next_state == 0) for t in steps)
    for drawn in [rl.reset(mdp, key) for key in KEYS], [t.next_state for t in steps]:
        assert stats.chisquare(np.bincount(drawn, minlength=n), chances * len(KEYS)).pvalue > 1e-3


def test_noisy_rewards_are_gaussian():
    mdp = rl.problems.maximization_bias(mean=-3, deviation=2)
    rewards = [rl.step(mdp, mdp.state_index("B"), 5, key).reward for key in KEYS]
    assert stats.kstest(rewards, stats.norm(-3, 2).cdf).pvalue > 1e-3
    assert rl.step(mdp, 0, 0, KEYS[0]) == rl.Transition(0, 0, 0.0, 1)


def test_a_key_decides_the_step():
    lake = rl.parse_maze("SF\nFG", format="frozenlake")
    first, second = ([rl.step(lake, 0, 2, key) for key in KEYS[:50]] for _ in range(2))
    assert first == second
    assert {t.next_state for t in first} == {0, 1, 2}


@pytest.mark.parametrize(
    ("s", "a", "key", "error", "message"),
    [
        (6, 0, KEYS[0], ValueError, "state must be"),
        (-1, 0, KEYS[0], ValueError, "state must be"),
        (1.0, 0, KEYS[0], TypeError, "state must be"),
        (0, 3, KEYS[0], ValueError, "action must be"),
        (0, 0, KEYS[0], ValueError, "illegal"),
        (5, 0, KEYS[0], ValueError, "terminal"),
        (1, 0, 7, TypeError, r"rl\.key"),
    ],
)
def test_bad_steps(s, a, key, error, message):
    with pytest.raises(error, match=message):
        rl.step(rl.problems.worked_example(), s, a, key)


def test_what_cannot_be_reset():
    with pytest.raises(ValueError, match="no start"):
        rl.reset(rl.MDP.from_arrays([[[1]]], [[0]], gamma=0), KEYS[0])
    with pytest.raises(ValueError, match="mdp_at"):
        rl.reset(rl.load_maze("changing"), KEYS[0])
    with pytest.raises(TypeError, match="MDP or a Maze"):
        rl.reset(rl.Spec(1, 1, 1), KEYS[0])
