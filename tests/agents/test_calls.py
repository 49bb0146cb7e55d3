"""Initial values, and bad input to settings and the pure calls."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import rlcore as rl
from tests.subjects import LISTED, after, each

KEY, T = rl.key(0), rl.Transition
SPEC = rl.Spec(3, 2, 0.9, legal=[[True, False], [True, True], [True, True]], terminal=[2])


def test_an_integer_table_becomes_a_float_copy():
    values = np.array([[1, 2], [3, 4], [5, 6]])
    agent = rl.QLearning(alpha=0.5, initial_q=values)
    values[0, 0] = 99
    learned = after(agent, SPEC, [T(0, 0, 0, 2)])
    assert learned.q.tolist() == [[0.5, -np.inf], [3, 4], [0, 0]]
    assert learned.policy.tolist() == [0, 1, -1]
    assert values.tolist() == [[99, 2], [3, 4], [5, 6]]
    assert (
        rl.q_values(learned, 2).tolist() == rl.action_probabilities(learned, 2).tolist() == [0, 0]
    )


def test_one_agent_s_values_can_start_another():
    first = after(rl.DoubleQ(initial_noise=1), SPEC, [T(0, 0, 1, 1)])
    assert_array_equal(after(rl.DoubleQ(initial_q=first.tables), SPEC, []).tables, first.tables)
    assert_array_equal(after(rl.Sarsa(initial_q=first.q), SPEC, []).q, first.q)


def test_noise_is_uniform_and_differs_in_every_entry():
    tables = after(rl.DoubleQ(initial_q=-30, initial_noise=0.5), rl.Spec(300, 5, 1), []).tables
    assert stats.kstest(tables.ravel(), stats.uniform(-30.5, 1).cdf).pvalue > 0.001
    assert len(np.unique(tables)) == tables.size


def test_numpy_scalars_are_welcome():
    t = T(np.int32(1), np.uint8(1), np.float32(2), np.int64(0), np.True_, 0, np.int64(0))
    assert t == T(1, 1, 2.0, 0, True, False, 0)
    learned = after(rl.QLearning(alpha=np.float32(0.5), behavior=rl.Greedy()), SPEC, [t])
    action = rl.act(learned, np.int64(1), KEY)
    assert (type(action), action, learned.q[1, 1]) == (int, 1, 1)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: rl.QLearning(alpha=1.5), ValueError, "alpha must be from 0 to 1"),
        (lambda: rl.QLearning(alpha=-0.1), ValueError, "alpha must be from 0 to 1"),
        (lambda: rl.QLearning(alpha=np.nan), ValueError, "alpha must be a finite"),
        (lambda: rl.QLearning(alpha=None), TypeError, "alpha must be a number"),
        (lambda: rl.QLearning(behavior=0.1), TypeError, "behavior must be a policy"),
        (lambda: rl.QLearning(initial_noise=-1), ValueError, "initial_noise must be at least 0"),
        (lambda: rl.QLearning(initial_q=np.inf), ValueError, "initial_q must be a finite"),
        (lambda: rl.QLearning(initial_q=[[np.nan]]), ValueError, "initial_q must hold finite"),
        (lambda: rl.QLearning(initial_q=[["a"]]), TypeError, "initial_q must hold real"),
        (lambda: rl.ExpectedSarsa(target="greedy"), TypeError, "target must be a policy"),
        (lambda: rl.EpsilonGreedy(2), ValueError, "epsilon must be from 0 to 1"),
        (lambda: rl.DynaQ(rl.MonteCarlo()), TypeError, "one-step learner"),
        (lambda: rl.DynaQ(rl.DynaQ(rl.Sarsa())), TypeError, "one-step learner"),
        (lambda: rl.DynaQ(rl.QLearning), TypeError, "one-step learner"),
        (lambda: rl.DynaQ(rl.Sarsa(), -1), ValueError, "planning_steps must be from 0"),
        (lambda: rl.DynaQ(rl.Sarsa(), 2.5), TypeError, "planning_steps must be an integer"),
        (lambda: T(0.5, 0, 0, 0), TypeError, "state must be an integer"),
        (lambda: T(0, 0, 0, [1]), TypeError, "next_state must be an integer"),
        (lambda: T(0, -1, 0.0, 0), ValueError, "action must be at least 0"),
        (lambda: T(0, 0, np.nan, 0), ValueError, "reward must be a finite"),
        (lambda: T(0, 0, -np.inf, 0), ValueError, "reward must be a finite"),
        (lambda: T(0, 0, "1", 0), TypeError, "reward must be a number"),
        (lambda: T(0, 0, 0.0, 0, "no"), TypeError, "terminated must be True or False"),
        (lambda: rl.init(rl.QLearning, SPEC, KEY), TypeError, "expected an agent"),
        (lambda: rl.init(rl.QLearning(), (3, 2), KEY), TypeError, "expected an MDP"),
        (lambda: rl.init(rl.QLearning(), SPEC, 7), TypeError, r"call rl\.key"),
        (lambda: after(rl.Sarsa(initial_q=[0, 1]), SPEC, []), ValueError, r"shape \(3, 2\)"),
        (lambda: after(rl.Sarsa(initial_q=np.ones((2, 3, 2))), SPEC, []), ValueError, "shape"),
        (
            lambda: after(rl.Sarsa(initial_q=np.full((3, 2), -np.inf)), SPEC, []),
            ValueError,
            "state 0 for action 0, which is legal",
        ),
        (lambda: rl.act(rl.QLearning(), 0, KEY), TypeError, r"call rl\.init"),
    ],
)
def test_bad_values_name_their_cause(make, error, message):
    with pytest.raises(error, match=message):
        make()


BAD_CALLS = [
    (lambda x: rl.act(x, 3, KEY), ValueError, "state must be from 0 to 2, not 3"),
    (lambda x: rl.act(x, -1, KEY), ValueError, "state must be from 0 to 2, not -1"),
    (lambda x: rl.act(x, 1.0, KEY), TypeError, "state must be an integer"),
    (lambda x: rl.act(x, True, KEY), TypeError, "state must be an integer"),
    (lambda x: rl.act(x, 2, KEY), ValueError, "state 2 is terminal"),
    (lambda x: rl.act(x, 0, 7), TypeError, r"call rl\.key"),
    (lambda x: rl.q_values(x, 2**70), ValueError, "state must be from 0 to 2"),
    (lambda x: rl.action_probabilities(x, -1), ValueError, "state must be from 0 to 2"),
    (lambda x: rl.plan(x, KEY, -1), ValueError, "steps must be"),
    (lambda x: rl.plan(x, 7), TypeError, r"call rl\.key"),
    (lambda x: rl.update(x, T(1, 0, 0, 1), 7), TypeError, r"call rl\.key"),
]
BAD_TRANSITIONS = [
    (T(3, 0, 0, 0), ValueError, "^state must be from 0 to 2"),
    (T(-1, 0, 0, 0), ValueError, "^state must be from 0 to 2"),
    (T(1, 0, 0, 3), ValueError, "next_state must be from 0 to 2"),
    (T(1, 0, 0, -1), ValueError, "next_state must be from 0 to 2"),
    (T("a", 0, 0, 0), TypeError, "state must be an integer"),
    (T(1, 2, 0, 0), ValueError, "action must be from 0 to 1"),
    (T(0, 1, 0, 0), ValueError, "action 1 is illegal in state 0"),
    (T(2, 0, 0, 0), ValueError, "state 2 is terminal"),
    (T(1, 0, 0, 0, next_action=1), ValueError, "next_action 1 is illegal in state 0"),
    (T(1, 0, 0, 0, next_action=2), ValueError, "next_action must be from 0 to 1"),
    ((1, 0, 0, 0), TypeError, r"expected an rl\.Transition"),
]


@each(LISTED)
def test_bad_calls_name_their_cause_and_harm_nothing(agent):
    agent_state = after(agent, SPEC, [T(0, 0, 1, 1)])
    for call, error, message in BAD_CALLS:
        with pytest.raises(error, match=message):
            call(agent_state)
    for t, error, message in BAD_TRANSITIONS:
        for call, *key in (rl.update, KEY), (rl.update_values, KEY), (rl.update_model,):
            with pytest.raises(error, match=message):
                call(agent_state, t, *key)
    assert agent_state == after(agent, SPEC, [T(0, 0, 1, 1)])


def test_other_natural_spellings_are_welcome():
    assert T(0, np.array(1), np.True_, 0) == T(0, 1, np.array(1.0), 0) == T(0, 1, 1.0, 0)
    assert rl.Spec(3, 2, 0.9, np.array([[1, 0], [1, 1], [0, 0]], np.int8)) == SPEC
    assert rl.parse_maze("S F").state_index([0, 1]) == 1
    assert (rl.NStepSarsa(3).n, rl.TreeBackup(3).n) == (3, 3)
    assert (rl.SarsaLambda(0.5).trace_decay, rl.QLambda(0.5).trace_decay) == (0.5, 0.5)


def test_reprs_say_what_sets_a_value_apart():
    assert repr(SPEC) == "Spec(3 states, 2 actions, gamma=0.9, 1 terminal, with illegal actions)"
    assert repr(rl.Spec(None, 1, 1)) == "Spec(growing, 1 action, gamma=1.0)"
    maze = rl.parse_maze("SEF", slip=0.2)
    assert repr(maze) == "Maze(1x3 wsf, 3 states, gamma=1.0, slip=0.2, swap_at_episode=500)"
