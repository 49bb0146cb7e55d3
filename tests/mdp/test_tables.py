from fractions import Fraction

import numpy as np
import pytest

import rlcore as rl
from tests.problems.oracles import optimal_v


def go(state, reward=0, terminated=False):
    return [(1, state, reward, terminated)]


def test_labels_are_numbered_by_key_and_then_by_first_mention():
    table = {"b": {"y": go("z"), "x": go(None)}, "a": {"w": go((1, "t"))}}
    mdp = rl.MDP.from_table(table, gamma=1, start={"a": 0.75, "b": 0.25})
    assert mdp.state_labels == ("b", "a", "z", None, (1, "t"))
    assert mdp.action_labels == ("y", "x", "w")
    assert (mdp.state_index((1, "t")), mdp.action_index("w")) == (4, 2)
    assert mdp.start.tolist() == [0.25, 0.75, 0, 0, 0]
    assert mdp.legal[:2].tolist() == [[True, True, False], [False, False, True]]
    assert mdp.terminal.tolist() == [False, False, True, True, True]


def test_labels_from_zero_are_their_own_indices_in_any_order():
    table = {2: {1: go(np.int64(0), 5), 0: go(1, 6)}, np.int32(0): {0: go(2)}}
    mdp = rl.MDP.from_table(table, gamma=1, start=2)
    assert (mdp.state_labels, mdp.action_labels) == (range(3), range(2))
    assert mdp.outcomes(2, 1) == ((1.0, 0, 5.0, False),)
    assert mdp.start.tolist() == [0, 0, 1]
    assert rl.MDP.from_table({2: {0: go(1)}}, gamma=1).state_labels == (2, 1)


def test_one_successor_may_come_with_two_rewards():
    third = Fraction(1, 3)
    table = {"s": {"a": [(third, "s", 3, False), (third, "s", 6, False), (third, "s", 0, True)]}}
    mdp = rl.MDP.from_table(table, gamma=1)
    assert mdp.n_states == 1
    assert optimal_v(mdp) == pytest.approx([9])  # v = 3 + 2v/3


def test_a_models_outcomes_make_the_same_model():
    mdp = rl.problems.grid_3x4()
    table = {s: {a: mdp.outcomes(s, a) for a in range(5)} for s in range(11)}
    again = rl.MDP.from_table(table, gamma=0.9)
    assert all(map(np.array_equal, again.entries, mdp.entries))


def test_a_function_is_asked_once_about_each_state_in_which_a_step_can_begin():
    asked = []

    def table(n):
        asked.append(n)
        return {"up": [(1.0, n + 1, -1, n == 12), (0.0, -n, 0, False)], "stay": go(n)}

    mdp = rl.MDP.from_table(table, gamma=1, start=10)
    assert asked == [10, 11, 12]
    assert mdp.terminal[mdp.state_index(13)]


def test_a_state_first_met_at_an_ending_is_explored_if_an_episode_can_go_on_there():
    table = {"a": {0: go("c", 0, True), 1: go("b")}, "b": {0: go("c")}, "c": {0: go("c", 1, True)}}
    mdp = rl.MDP.from_table(table.get, gamma=1, start="a")
    assert not mdp.terminal.any()


def test_exploring_stops_at_the_limit():
    with pytest.raises(ValueError, match="limit of 100 states"):
        rl.MDP.from_table(lambda n: {0: go(n + 1)}, gamma=1, start=0, max_states=100)
    ring = rl.MDP.from_table(lambda n: {0: go((n + 1) % 100)}, gamma=1, start=0, max_states=100)
    assert ring.n_states == 100


@pytest.mark.parametrize(
    ("table", "start", "error", "message"),
    [
        ([1], None, TypeError, "mapping or a function"),
        (dict, None, ValueError, "start="),
        ({}, None, ValueError, "no state with an action"),
        ({"s": [1]}, None, TypeError, "state 's' must map actions"),
        ({0.5: {}}, None, TypeError, "a state must be"),
        ({"s": {"a": go([1])}}, None, TypeError, "state 's', action 'a'"),
        ({"s": {"a": go("s", "1")}}, None, TypeError, "state 's', action 'a'"),
        ({"s": {"a": go("s", 0, "no")}}, None, TypeError, "terminated must be"),
        ({"s": {"a": go("s", 10**400)}}, None, ValueError, "state 's', action 'a'"),
        ({"s": {"a": go("s", np.nan)}}, None, ValueError, "state 's', action 'a': reward nan"),
        ({"s": {"a": [(1, "s", 0)]}}, None, ValueError, "next state, reward, terminated"),
        ({"s": {"a": [(0.5, "s", 0, False)]}}, None, ValueError, "action 'a': .* sum to 0.5"),
        ({"s": {"a": go("s")}}, "t", ValueError, "no state has the label 't'"),
        ({"s": {"a": go("s")}}, {"s": 0.5}, ValueError, "start: .* sum to 0.5"),
        ({"s": {"a": go("s")}}, {"s": -1}, ValueError, "starting in 's'"),
    ],
)
def test_bad_tables(table, start, error, message):
    with pytest.raises(error, match=message):
        rl.MDP.from_table(table, gamma=0.9, start=start)
