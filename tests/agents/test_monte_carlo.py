from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.testing import keys, mdps
from tests.subjects import after, hand_loop


@given(mdps(gamma=st.sampled_from([0, 0.5, 1])), keys(), st.sampled_from([None, 0.25]))
def test_first_visit_returns_as_the_book_has_them(mdp, key, alpha):
    agent = rl.MonteCarlo(alpha=alpha, behavior=rl.EpsilonGreedy(0.4), initial_noise=1)
    episode, returns = [], defaultdict(list)
    for before, t, _, agent_state in hand_loop(agent, mdp, key, 50, 9):
        episode.append(t)
        expected = before.q.copy()
        if t.done:
            row = expected[t.next_state][mdp.legal[t.next_state]]
            tail = 0 if t.terminated else 0.6 * row.max() + 0.4 * row.mean()
            pairs = [(step.state, step.action) for step in episode]
            for pair in set(pairs):
                rewards = [step.reward for step in episode[pairs.index(pair) :]] + [tail]
                returns[pair].append(sum(mdp.gamma**i * r for i, r in enumerate(rewards)))
                moved = 0.75 * expected[pair] + 0.25 * returns[pair][-1]
                expected[pair] = np.mean(returns[pair]) if alpha is None else moved
            episode = []
        assert_allclose(agent_state.q, expected, atol=1e-11)


def test_a_transition_must_follow_the_last():
    agent_state = after(rl.MonteCarlo(), rl.Spec(3, 1, 1), [rl.Transition(1, 0, 1, 0)])
    with pytest.raises(ValueError, match="from state 2, but the last one led to 0"):
        rl.update(agent_state, rl.Transition(2, 0, 1, 1), rl.key(0))
    ended = rl.update(agent_state, rl.Transition(0, 0, 2, 1, terminated=True), rl.key(0))
    assert rl.update(ended, rl.Transition(2, 0, 1, 1), rl.key(0)).q.tolist() == [[2], [3], [0]]


def test_a_long_stay_in_one_state_is_discounted():
    steps = [rl.Transition(0, 0, 1, 0, terminated=i == 1499) for i in range(1500)]
    assert after(rl.MonteCarlo(), rl.Spec(1, 1, 0.5), steps).q[0, 0] == 2
