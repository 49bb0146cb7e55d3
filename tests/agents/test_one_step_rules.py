"""Each one-step rule against its equation, written out again here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.testing import keys, mdps, transitions
from tests.subjects import ONE_STEP, after, with_settings


def epsilon_greedy(row, epsilon):
    legal = [a for a, value in enumerate(row) if value > -np.inf]
    best = [a for a in legal if row[a] == max(row)]
    return {a: epsilon / len(legal) + (1 - epsilon) * (a in best) / len(best) for a in legal}


def next_values(cls, mine, other, t, epsilon):
    """What the rule may take the next state to be worth."""
    if cls is rl.QLearning:
        return [max(mine)]
    if cls is rl.DoubleQ:
        return [other[list(mine).index(max(mine))]]
    chances = epsilon_greedy(mine, epsilon)
    if cls is rl.Sarsa:
        possible = [a for a in chances if chances[a]] if t.next_action is None else [t.next_action]
        return [mine[a] for a in possible]
    return [sum(chance * other[a] for a, chance in chances.items())]


def allowed_results(cls, tables, t, alpha, gamma, epsilon):
    for which in range(len(tables)):
        mine, other = tables[which][t.next_state], tables[-1 - which][t.next_state]
        for value in [0] if t.terminated else next_values(cls, mine, other, t, epsilon):
            result = tables.copy()
            old = tables[which, t.state, t.action]
            result[which, t.state, t.action] = (1 - alpha) * old + alpha * (
                t.reward + gamma * value
            )
            yield result


@pytest.mark.parametrize("cls", ONE_STEP)
@given(data=st.data(), mdp=mdps(), key=keys(), seed=st.integers(0, 999))
def test_a_rule_agrees_with_its_equation(cls, data, mdp, key, seed):
    alpha, epsilon = data.draw(st.sampled_from([0.25, 1])), data.draw(st.sampled_from([0, 0.2, 1]))
    values = np.random.default_rng(seed).integers(-3, 2, (cls.n_tables, *mdp.legal.shape))
    agent = cls(alpha=alpha, behavior=rl.EpsilonGreedy(epsilon), initial_q=values)
    agent_state = rl.init(agent, mdp, key)
    for i, t in enumerate(data.draw(st.lists(transitions(mdp.spec), min_size=1, max_size=4))):
        allowed = list(allowed_results(cls, agent_state.tables, t, alpha, mdp.gamma, epsilon))
        agent_state = rl.update(agent_state, t, rl.fold_in(key, i))
        assert any(np.allclose(agent_state.tables, x, rtol=0, atol=1e-12) for x in allowed)


def target(cls, next_row, t, gamma, legal=None, **settings):
    """With α = 1 and equal tables, the entry that moves from 100 lands on the target."""
    values = [[100] * len(next_row), next_row]
    agent = cls(alpha=1, behavior=rl.EpsilonGreedy(0.2), initial_q=values, **settings)
    return after(agent, rl.Spec(2, len(next_row), gamma, legal), [t]).tables[:, 0, 0].min()


@pytest.mark.parametrize("cls", ONE_STEP)
def test_termination_stops_the_bootstrap_and_truncation_does_not(cls):
    assert target(cls, [8], rl.Transition(0, 0, 1, 0, terminated=True), 0.5) == 1
    assert target(cls, [8], rl.Transition(0, 0, 1, 1, truncated=True), 0.5) == 5
    assert target(cls, [8], rl.Transition(0, 0, 1, 1, True, True), 0.5) == 1


@pytest.mark.parametrize("cls", ONE_STEP)
def test_a_terminal_state_is_worth_nothing_even_without_the_flag(cls):
    assert target(cls, [8], rl.Transition(0, 0, 1, 1), 0.5, [[True], [False]]) == 1


@pytest.mark.parametrize("cls", [rl.ExpectedSarsa, rl.DoubleExpectedSarsa])
def test_tied_maxima_are_not_counted_twice(cls):
    t = rl.Transition(0, 0, 0, 1)
    assert target(cls, [4, 4, 0, -2], t, 1) == pytest.approx(3.5)
    assert target(cls, [4, 4, 0, -2], t, 1, target=rl.EpsilonGreedy(1)) == 1.5


@pytest.mark.parametrize(("cls", "expected"), [(rl.QLearning, -2), (rl.ExpectedSarsa, -2.1)])
def test_masks_apply_to_the_target(cls, expected):
    legal = [[True] * 3, [False, True, True]]
    t = rl.Transition(0, 0, -1, 1)
    assert target(cls, [0, -4, -2], t, 0.5, legal) == pytest.approx(expected)


@pytest.mark.parametrize(
    "agent", [rl.DoubleQ(), rl.DoubleExpectedSarsa(target=rl.Greedy())], ids=["q", "expected"]
)
def test_a_fair_coin_picks_the_table_that_chooses_and_the_other_values(agent):
    values = [[[0, 0, 0], [1, 5, 2]], [[0, 0, 0], [7, 3, 9]]]
    agent = with_settings(agent, alpha=1, initial_q=values)
    results = [
        tuple(after(agent, rl.Spec(2, 3, 0.5), [rl.Transition(0, 0, 1, 1)], seed).tables[:, 0, 0])
        for seed in range(400)
    ]
    assert set(results) == {(2.5, 0), (0, 2)}
    assert results.count((2.5, 0)) == pytest.approx(200, abs=35)


def test_a_double_learner_reports_and_acts_on_the_mean():
    agent = rl.DoubleQ(behavior=rl.Greedy(), initial_q=[[[9, 6, 0]], [[0, 6, 9]]])
    agent_state = rl.init(agent, rl.Spec(1, 3, 1), rl.key(0))
    assert agent_state.q.tolist() == [rl.q_values(agent_state, 0).tolist()] == [[4.5, 6, 4.5]]
    assert (agent_state.v.tolist(), agent_state.policy.tolist()) == ([6], [1])
    assert {rl.act(agent_state, 0, key) for key in rl.split(rl.key(0), 20)} == {1}
    assert rl.action_probabilities(agent_state, 0).tolist() == [0, 1, 0]


def test_sarsa_takes_the_action_that_it_learned_from():
    agent = rl.Sarsa(alpha=1, behavior=rl.EpsilonGreedy(1), initial_q=[[0, 0, 0], [10, 20, 30]])
    taken = set()
    for seed in range(30):
        agent_state = after(agent, rl.Spec(2, 3, 1), [rl.Transition(0, 0, 0, 1)], seed)
        (action,) = {rl.act(agent_state, 1, key) for key in rl.split(rl.key(seed), 10)}
        assert agent_state.q[0, 0] == agent_state.q[1, action]
        assert rl.action_probabilities(agent_state, 1).tolist() == np.eye(3)[action].tolist()
        assert_allclose(rl.action_probabilities(agent_state, 0), 1 / 3)
        taken.add(action)
    assert taken == {0, 1, 2}


@pytest.mark.parametrize("ending", ["terminated", "truncated"])
def test_sarsa_promises_nothing_at_first_or_after_an_ending(ending):
    agent, spec = rl.Sarsa(behavior=rl.EpsilonGreedy(1)), rl.Spec(2, 2, 1)
    steps = [rl.Transition(1, 0, 0, 0), rl.Transition(0, 0, 0, 0, next_action=1, **{ending: True})]
    for history in [], steps:
        assert rl.action_probabilities(after(agent, spec, history), 0).tolist() == [0.5, 0.5]


def test_planning_leaves_sarsa_s_promise_alone():
    steps = [rl.Transition(1, 0, 0, 0), rl.Transition(0, 0, 0, 1, next_action=2)]
    agent_state = after(rl.DynaQ(rl.Sarsa(), 50), rl.Spec(2, 3, 1), steps)
    assert rl.action_probabilities(agent_state, 1).tolist() == [0, 0, 1]
