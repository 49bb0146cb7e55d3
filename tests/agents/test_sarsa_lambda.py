import pytest
from hypothesis import given

import rlcore as rl
from rlcore.testing.strategies import keys, mdps
from tests.agents.walks import KEY, assert_follows, assert_same_run, learned, walk


def book(table, episode):
    """The box in section 12.7, with one feature for each pair and no trace ever dropped."""
    q, z, alpha = table.q, {}, {}
    for t in episode:
        delta = t.reward - q[t.state][t.action]
        if not t.terminated:
            delta += table.gamma * q[t.next_state][t.next_action]
        z[t.state, t.action], alpha[t.state, t.action] = 1.0, table.alpha(t.state, t.action)
        for s, a in z:
            q[s][a] += alpha[s, a] * delta * z[s, a]
            z[s, a] *= table.gamma * table.agent.trace_decay
        yield


@pytest.mark.parametrize("alpha", [0.3, rl.ByVisits()], ids=str)
@pytest.mark.parametrize("trace_decay", [0, 1e-5, 0.6, 1])
def test_it_follows_the_book(trace_decay, alpha):
    for made_up in map(walk, range(6)):
        agent = rl.SarsaLambda(trace_decay=trace_decay, alpha=alpha, initial_q=made_up.initial_q)
        assert_follows(book, agent, made_up)


@given(mdps(), keys())
def test_without_traces_it_is_sarsa(mdp, key):
    assert_same_run(rl.SarsaLambda(trace_decay=0), rl.Sarsa(), mdp, key)


def test_it_takes_the_action_that_it_drew_and_valued():
    agent = rl.SarsaLambda(alpha=1, behavior=rl.EpsilonGreedy(1.0), initial_q=[[0, 0], [1, 2]])
    before = learned(agent, rl.Spec(2, 2, 1.0), [])
    states = [rl.update(before, rl.Transition(0, 0, 0.0, 1), key) for key in rl.split(KEY, 20)]
    assert {(rl.act(state, 1, KEY), state.q[0, 0]) for state in states} == {(0, 1), (1, 2)}
