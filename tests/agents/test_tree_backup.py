import pytest
from hypothesis import given

import rlcore as rl
from rlcore.testing.strategies import keys, mdps
from tests.agents.walks import assert_follows, assert_same_run, learned, line, walk


def book(table, episode):
    """The box in section 7.5, where episode[i] holds Sᵢ, Aᵢ and Rᵢ₊₁."""
    q, n, gamma = table.q, table.agent.n, table.gamma
    for t, now in enumerate(episode):
        for tau in range(max(0, t - n + 1), t + 1 if now.done else t - n + 2):
            g = now.reward
            if not now.terminated:
                pi = table.greedy(now.next_state)
                g += gamma * sum(pi[a] * q[now.next_state][a] for a in pi)
            for k in range(t, tau, -1):
                s, taken = episode[k].state, episode[k].action
                pi = table.greedy(s)
                leaves = sum(pi[a] * q[s][a] for a in pi if a != taken)
                g = episode[k - 1].reward + gamma * (leaves + pi[taken] * g)
            s, a = episode[tau].state, episode[tau].action
            q[s][a] += table.alpha(s, a) * (g - q[s][a])
        yield


@pytest.mark.parametrize("alpha", [0.3, rl.Linear(0.9, 0.1, 40)], ids=str)
@pytest.mark.parametrize("n", [1, 2, 3, 7, 10**12])
def test_it_follows_the_book(n, alpha):
    for made_up in map(walk, range(6)):
        assert_follows(book, rl.TreeBackup(n=n, alpha=alpha, initial_q=made_up.initial_q), made_up)


@given(mdps(), keys())
def test_one_step_is_q_learning(mdp, key):
    assert_same_run(rl.TreeBackup(n=1), rl.QLearning(), mdp, key)


@pytest.mark.parametrize(
    ("middle", "target"),
    [([4, 0, 0], 10), ([4, 4, 0], 7), ([4, 4, 4], 6), ([4, 5, 0], 5), ([1e20, 0, 0], 10)],
)
def test_the_return_counts_by_the_greedy_chance_of_the_action_taken(middle, target):
    agent = rl.TreeBackup(n=2, alpha=1, initial_q=[[0, 0, 0], middle, [0, 0, 0]])
    assert learned(agent, rl.Spec(3, 3, 1.0), line([0, 10], terminated=True)).q[0, 0] == target
