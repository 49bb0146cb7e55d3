import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import rlcore as rl
from tests.subjects import after

ILLEGAL = -np.inf
rows = st.lists(st.sampled_from([ILLEGAL, -2, -1, 0, 3]), min_size=1, max_size=9).filter(
    lambda row: max(row) > ILLEGAL
)


def acting(policy, row):
    spec = rl.Spec(1, len(row), 1, np.isfinite([row]))
    return after(rl.ExpectedSarsa(alpha=1, behavior=policy, initial_q=[row]), spec, [])


def assert_follows(policy, row, expected):
    agent_state = acting(policy, row)
    assert_allclose(rl.action_probabilities(agent_state, 0), expected, atol=1e-15)
    legal = np.isfinite(row)
    t = rl.Transition(0, int(legal.argmax()), 0, 0)
    mean = rl.update(agent_state, t, rl.key(0)).q[0, t.action]
    assert mean == pytest.approx(np.array(row)[legal] @ np.array(expected)[legal], abs=1e-12)


@given(rows, st.sampled_from([0, 0.2, 1]))
def test_epsilon_greedy_agrees_with_its_definition(row, epsilon):
    legal, best = np.isfinite(row), np.equal(row, max(row))
    expected = epsilon * legal / legal.sum() + (1 - epsilon) * best / best.sum()
    assert_follows(rl.EpsilonGreedy(epsilon), row, expected)


@given(rows, st.sampled_from([0.01, 0.5, 1, 100]))
def test_softmax_agrees_with_scipy(row, temperature):
    assert_follows(rl.Softmax(temperature), row, special.softmax(np.divide(row, temperature)))


@pytest.mark.parametrize(
    ("policy", "row", "expected"),
    [
        (rl.EpsilonGreedy(0.2), [0, 2, 2, 1], [0.05, 0.45, 0.45, 0.05]),
        (rl.EpsilonGreedy(), [-1, -2], [0.95, 0.05]),
        (rl.EpsilonGreedy(1), [ILLEGAL, 5, ILLEGAL, 0, 1], [0, 1 / 3, 0, 1 / 3, 1 / 3]),
        (rl.EpsilonGreedy(1), [0, 5, ILLEGAL, ILLEGAL], [0.5, 0.5, 0, 0]),
        (rl.Greedy(), [1, 1, ILLEGAL, 1, 1], [0.25, 0.25, 0, 0.25, 0.25]),
        (rl.Greedy(), [ILLEGAL, ILLEGAL, 0, 0, 3, 3, 1], [0, 0, 0, 0, 0.5, 0.5, 0]),
        (rl.Softmax(), [0, ILLEGAL, np.log(3), np.log(4)], [1 / 8, 0, 3 / 8, 1 / 2]),
        (rl.Softmax(1e-300), [-1e300, 1e300, 1e300], [0, 0.5, 0.5]),
        (rl.Softmax(1e300), [-1, ILLEGAL, 1], [0.5, 0, 0.5]),
    ],
)
def test_act_draws_with_the_stated_probabilities(policy, row, expected):
    agent_state, expected = acting(policy, row), np.array(expected)
    assert_allclose(rl.action_probabilities(agent_state, 0), expected)
    actions = [rl.act(agent_state, 0, key) for key in rl.split(rl.key(0), 3000)]
    counts = np.bincount(actions, minlength=len(row))
    assert not counts[expected == 0].any()
    assert stats.chisquare(counts[expected > 0], 3000 * expected[expected > 0]).pvalue > 0.001


@pytest.mark.parametrize("temperature", [0, -1, np.inf, np.nan])
def test_a_temperature_is_above_zero(temperature):
    with pytest.raises(ValueError, match="temperature must be"):
        rl.Softmax(temperature)
