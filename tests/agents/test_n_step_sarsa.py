import attrs
import pytest
from hypothesis import given

import rlcore as rl
from rlcore.testing.strategies import keys, mdps
from tests.agents.walks import KEY, assert_follows, assert_same_run, learned, walk


def book(table, episode):
    """The box in section 7.2, where episode[i] holds Sᵢ, Aᵢ and Rᵢ₊₁."""
    q, n, gamma = table.q, table.agent.n, table.gamma
    for t, now in enumerate(episode):
        for tau in range(max(0, t - n + 1), t + 1 if now.done else t - n + 2):
            g = sum(gamma ** (i - tau) * episode[i].reward for i in range(tau, t + 1))
            if not now.terminated:
                g += gamma ** (t + 1 - tau) * q[now.next_state][now.next_action]
            s, a = episode[tau].state, episode[tau].action
            q[s][a] += table.alpha(s, a) * (g - q[s][a])
        yield


@pytest.mark.parametrize("alpha", [0.3, rl.ByVisits()], ids=str)
@pytest.mark.parametrize("n", [1, 2, 3, 7, 10**12])
def test_it_follows_the_book(n, alpha):
    for made_up in map(walk, range(6)):
        assert_follows(book, rl.NStepSarsa(n=n, alpha=alpha, initial_q=made_up.initial_q), made_up)


@given(mdps(), keys())
def test_one_step_is_sarsa(mdp, key):
    assert_same_run(rl.NStepSarsa(n=1), rl.Sarsa(), mdp, key)


def test_it_takes_the_action_that_it_drew_and_valued():
    agent = rl.NStepSarsa(n=2, alpha=1, initial_q=[[0, 0], [0, 0], [1, 2]])
    agent = attrs.evolve(agent, behavior=rl.EpsilonGreedy(1.0))
    before = learned(agent, rl.Spec(3, 2, 1.0), [rl.Transition(0, 0, 0.0, 1)])
    states = [rl.update(before, rl.Transition(1, 0, 0.0, 2), key) for key in rl.split(KEY, 20)]
    assert {(rl.act(state, 2, KEY), state.q[0, 0]) for state in states} == {(0, 1), (1, 2)}
