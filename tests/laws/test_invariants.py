"""Theorems that hold whatever the code, as properties on generated problems."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.agents import AGENTS, Learner
from rlcore.testing import keys, mdps
from tests.subjects import ONE_STEP, after, each, variations, with_settings

OFF_POLICY = [
    rl.QLearning(),
    rl.DoubleQ(),
    rl.ExpectedSarsa(target=rl.Greedy()),
    rl.DoubleExpectedSarsa(target=rl.Greedy()),
    rl.DynaQ(rl.QLearning()),
]


def rebuilt(mdp, reward=lambda s, r, following, ended: r, states=None, actions=None):
    states, actions = states or range(mdp.n_states), actions or range(mdp.n_actions)
    table = {states[s]: {actions[a]: [] for a in range(mdp.n_actions)} for s in range(mdp.n_states)}
    for s, a in np.argwhere(mdp.legal).tolist():
        table[states[s]][actions[a]] = [
            (p, states[following], reward(s, r, following, ended), ended)
            for p, following, r, ended in mdp.outcomes(s, a)
        ]
    return rl.MDP.from_table(table, gamma=mdp.gamma)


def assert_optimal(policy, mdp):
    """Ties may fall either way, so a policy is judged by what it earns."""
    assert_allclose(rl.evaluate_policy(mdp, policy).v, rl.solve(mdp).v, atol=1e-5, rtol=0)


def every_transition(mdp):
    return [rl.step(mdp, s, a, rl.key(0)) for s, a in np.argwhere(mdp.legal)]


@given(mdps(), st.data())
def test_renumbering_states_and_actions_leaves_the_optimal_policy(mdp, data):
    states = data.draw(st.permutations(range(mdp.n_states)))
    actions = data.draw(st.permutations(range(mdp.n_actions)))
    policy = rl.solve(rebuilt(mdp, states=states, actions=actions)).policy[states]
    assert_optimal(np.where(policy < 0, -1, np.argsort(actions)[policy]), mdp)


@given(mdps(), st.sampled_from([0.5, 3.0, 1000.0]))
def test_scaling_rewards_leaves_the_optimal_policy(mdp, scale):
    assert_optimal(rl.solve(rebuilt(mdp, lambda s, r, following, ended: scale * r)).policy, mdp)


@given(mdps(), st.lists(st.integers(-9, 9), min_size=6, max_size=6))
def test_shaping_by_a_potential_leaves_the_optimal_policy(mdp, potential):
    def shaped(s, r, following, ended):
        return r + (0 if ended else mdp.gamma * potential[following]) - potential[s]

    assert_optimal(rl.solve(rebuilt(mdp, shaped)).policy, mdp)


@each(OFF_POLICY)
@settings(max_examples=15)
@given(mdp=mdps(deterministic=True))
def test_q_star_is_a_fixed_point_in_a_deterministic_world(agent, mdp):
    exact = rl.solve(mdp, tolerance=1e-8).q
    agent = with_settings(agent, alpha=1.0, initial_q=exact)
    assert_allclose(after(agent, mdp, every_transition(mdp)).q, exact, atol=1e-7, rtol=0)


@given(mdps(gamma=st.sampled_from([0, 0.5, 0.9]), deterministic=True), keys())
def test_long_planning_on_a_full_model_reaches_q_star(mdp, key):
    agent_state = after(rl.DynaQ(rl.QLearning(alpha=1), 0), mdp, every_transition(mdp))
    planned = rl.plan(agent_state, key, steps=400 * mdp.legal.size)
    assert_allclose(planned.q, rl.solve(mdp).q, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "agent",
    [rl.DynaQ(cls(), 0) for cls in ONE_STEP]
    + [cls(rl.DoubleQ(), 0) for cls in AGENTS.values() if not issubclass(cls, Learner)],
    ids=lambda agent: f"{type(agent).__name__}-{type(agent.learner).__name__}",
)
@settings(max_examples=10)
@given(data=st.data(), mdp=mdps(), key=keys())
def test_dyna_with_no_planning_is_its_learner(agent, data, mdp, key):
    agent = data.draw(variations(agent))
    runs = [rl.train(each_agent, mdp, key, steps=100) for each_agent in (agent, agent.learner)]
    assert runs[0].digest == runs[1].digest


@given(mdps(gamma=st.sampled_from([0, 0.9, 1])), keys(), variations(rl.QLearning()))
def test_expected_sarsa_with_a_greedy_target_is_q_learning(mdp, key, q_learning):
    shared = {name: getattr(q_learning, name) for name in ("alpha", "behavior", "initial_noise")}
    expected = rl.ExpectedSarsa(target=rl.Greedy(), initial_q=q_learning.initial_q, **shared)
    runs = [rl.train(agent, mdp, key, steps=300) for agent in (expected, q_learning)]
    assert_array_equal(runs[0].state.q, runs[1].state.q)
    assert runs[0].digest == runs[1].digest


def test_double_q_removes_the_bias_that_q_learning_shows():
    """Each of ten arms pays ±1, so all are worth 0, and so is the step that leads to them."""
    arms = {a: [(0.5, 0, 1, True), (0.5, 0, -1, True)] for a in range(10)}
    mdp = rl.MDP.from_table({0: {0: [(1, 1, 0, False)]}, 1: arms}, gamma=1, start=0)

    def estimates(cls):
        agent = cls(alpha=0.1, behavior=rl.EpsilonGreedy(1))
        return [rl.train(agent, mdp, rl.key(i), episodes=600).state.q[0, 0] for i in range(30)]

    # An arm's estimate has the deviation √(α / (2 - α)), and the best of ten lies 1.54 of them up.
    assert np.mean(estimates(rl.QLearning)) == pytest.approx(1.54 * (0.1 / 1.9) ** 0.5, abs=0.07)
    assert np.mean(estimates(rl.DoubleQ)) == pytest.approx(0, abs=0.07)
