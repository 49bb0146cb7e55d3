import pytest
from hypothesis import given

import rlcore as rl
from rlcore.testing.strategies import keys, mdps
from tests.agents.walks import assert_follows, assert_same_run, learned, line, walk


def book(table, episode):
    """Watkins's Q(λ), as in section 12.10, with no trace dropped for being small."""
    q, z, alpha = table.q, {}, {}
    for t in episode:
        if not table.greedy(t.state)[t.action]:
            z.clear()
        delta = t.reward - q[t.state][t.action]
        if not t.terminated:
            delta += table.gamma * max(q[t.next_state].values())
        z[t.state, t.action], alpha[t.state, t.action] = 1.0, table.alpha(t.state, t.action)
        for s, a in z:
            q[s][a] += alpha[s, a] * delta * z[s, a]
            z[s, a] *= table.gamma * table.agent.trace_decay
        yield


@pytest.mark.parametrize("alpha", [0.3, rl.Linear(0.9, 0.1, 40)], ids=str)
@pytest.mark.parametrize("trace_decay", [0, 1e-5, 0.6, 1])
def test_it_follows_the_book(trace_decay, alpha):
    for made_up in map(walk, range(6)):
        agent = rl.QLambda(trace_decay=trace_decay, alpha=alpha, initial_q=made_up.initial_q)
        assert_follows(book, agent, made_up)


@given(mdps(), keys())
def test_without_traces_it_is_q_learning(mdp, key):
    assert_same_run(rl.QLambda(trace_decay=0), rl.QLearning(), mdp, key)


@pytest.mark.parametrize(("middle", "learnt"), [([4, 0], 10), ([4, 4], 10), ([4, 5], 5)])
def test_only_an_action_that_is_not_among_the_best_ends_the_traces(middle, learnt):
    agent = rl.QLambda(trace_decay=1, alpha=1, initial_q=[[0, 0], middle, [0, 0]])
    assert learned(agent, rl.Spec(3, 2, 1.0), line([0, 10], terminated=True)).q[0, 0] == learnt
