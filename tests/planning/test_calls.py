"""The backup, the `Solution`, and what each call refuses."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from tests.planning.brute_force import awkward_mdp, exact_row
from tests.planning.shapes import build, line, tangle

EXAMPLE = rl.problems.worked_example


def loop(reward, gamma):
    return rl.MDP.from_arrays([[[1.0]]], [[reward]], gamma=gamma)


@pytest.mark.parametrize("seed", range(20))
def test_the_backup_follows_its_equation_and_contracts(seed):
    mdp = awkward_mdp(seed, 0.75)
    u, v = np.random.default_rng(seed).normal(size=(2, mdp.n_states))
    q = np.where(mdp.terminal[:, None], 0.0, np.full(mdp.legal.shape, -np.inf))
    for s, a in np.argwhere(mdp.legal):
        reward, moves, _ = exact_row(mdp, s, {a: 1})
        q[s, a] = reward + 0.75 * sum(p * v[t] for t, p in moves.items())
    assert_allclose(rl.action_values(mdp, v), q, atol=1e-14)
    assert_allclose(rl.bellman_backup(mdp, v), q.max(axis=1), atol=1e-14)
    gap = abs(rl.bellman_backup(mdp, u) - rl.bellman_backup(mdp, v)).max()
    assert gap <= 0.75 * abs(u - v).max() + 1e-14


def test_a_backup_under_a_policy():
    mdp, v = EXAMPLE(), [10, 20, 30, 40, 50, 99]
    assert rl.bellman_backup(mdp, v, [2, 0, 1, 1, 1, -1]).tolist() == [49, 9, 39, 49, 0, 0]
    even = mdp.legal / np.maximum(mdp.legal.sum(axis=1, keepdims=True), 1)
    assert_allclose(rl.bellman_backup(mdp, v, even), [34, 19, 29, 39, 16, 0])


def test_a_dead_end_does_not_matter_with_no_future():
    assert rl.bellman_backup(loop(2, 0), [-np.inf]).tolist() == [2]


def test_value_iteration_is_the_backup_repeated_from_zeros():
    mdp = rl.problems.grid_3x4()
    solution, v = rl.value_iteration(mdp), np.zeros(mdp.n_states)
    for _ in range(solution.iterations):
        v = rl.bellman_backup(mdp, v)
    assert_array_equal(solution.v, v)


def test_sweeps_go_on_being_counted_after_values_settle():
    solution = rl.value_iteration(EXAMPLE(), sweeps=10**9)
    assert (solution.iterations, solution.start_value) == (10**9, -2)


def test_the_first_move_of_a_horizon_is_in_row_0():
    rows = {0: {0: [(1, 0, 1, False)], 1: [(1, 1, 0, False)]}, 1: {0: [(1, 1, 3, False)]}}
    solution = rl.solve(rl.MDP.from_table(rows, gamma=1), horizon=2)
    assert solution.policy.tolist() == [[1, 0], [0, 0]]
    assert solution.q.tolist() == [[2, 3], [6, -np.inf]]


def test_a_solution_is_a_frozen_value():
    solution = rl.solve(EXAMPLE())
    copy = pickle.loads(pickle.dumps(solution))
    assert (copy, hash(copy)) == (solution, hash(solution))
    assert not any(array.flags.writeable for array in (copy.v, copy.q, solution.policy))
    assert repr(solution).startswith("Solution(6 states, start_value=-2, error_bound=")


def test_a_start_value_needs_a_start_and_ignores_other_dead_ends():
    rows = {0: {0: [(1, 0, 3, True)]}, 1: {0: [(1, 1, -1, False)]}}
    assert rl.solve(rl.MDP.from_table(rows, gamma=1, start=0)).start_value == 3
    with pytest.raises(ValueError, match="no start"):
        _ = rl.solve(rl.MDP.from_table(rows, gamma=1)).start_value


@pytest.mark.parametrize("plan", [rl.solve, rl.value_iteration])
def test_a_tolerance_below_rounding_is_refused(plan):
    with pytest.raises(ValueError, match=r"cannot certify a tolerance of 1e-09.*state 0"):
        plan(loop(1e9, 0.9), tolerance=1e-9)


@pytest.mark.parametrize("plan", [rl.solve, rl.policy_iteration, rl.value_iteration])
def test_values_that_overflow_are_refused(plan):
    with pytest.raises(ValueError, match=r"overflow|too slowly"):
        plan(loop(1e300, 1 - 1e-10))


def test_a_walk_of_3_to_the_100_steps_is_refused():
    _, left, right = line(100)
    with pytest.raises(ValueError, match="too long"):
        rl.solve(build([[left, right]], [0.75, 0.25], -1, 1, [99]))


def test_sweeps_that_stall_at_a_wrong_answer_point_to_solve():
    # The first sweep sees 1, which waiting then keeps, since its cost is lost to rounding.
    rows = {
        0: {0: [(1, 0, -1e-20, False)], 1: [(1, 1, 1, False)]},
        1: {0: [(1, 1, -2, True)]},
    }
    mdp = rl.MDP.from_table(rows, gamma=1)
    assert rl.solve(mdp).v.tolist() == [-1, -2]
    with pytest.raises(ValueError, match=r"stalled.*rl\.solve"):
        rl.value_iteration(mdp)


def test_sweeps_that_would_take_years_point_to_solve():
    with pytest.raises(ValueError, match=r"too slowly.*rl\.solve"):
        rl.value_iteration(tangle(1000, 1 - 1e-9))


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"tolerance": 0}, ValueError, "above 0"),
        ({"tolerance": math.nan}, ValueError, "finite"),
        ({"tolerance": "tight"}, TypeError, "number"),
        ({"horizon": -1}, ValueError, "horizon"),
        ({"horizon": 2.5}, TypeError, "horizon"),
        ({"horizon": 10**12}, ValueError, "past the limit"),
        ({"horizon": 9, "tolerance": 1e-30}, ValueError, "cannot certify"),
        ({"sweeps": -1}, ValueError, "sweeps"),
        ({"sweeps": 1, "tolerance": 1e-3}, ValueError, "not a tolerance"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        (rl.value_iteration if "sweeps" in settings else rl.solve)(EXAMPLE(), **settings)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ([0, 0, 0, 0, 0, 0], "state 'A', action 'left': this action is illegal"),
        ([1, 3, 0, 0, 0, 0], "state 'B': 3 is not an action"),
        ([1, -1, 0, 0, 0, 0], "state 'B': -1 is not an action"),
        ([1, 0.5, 0, 0, 0, 0], "state 'B': 0.5 is not an action"),
        ([1, 1], r"must be \(6,\) actions or \(6, 3\) probabilities"),
        ([[0, 0.9, 0]] * 6, "state 'A': probabilities sum to 0.9"),
        ([[0, 2, -1]] * 6, "state 'A', action 'loop': the probability -1"),
        ([[0, math.nan, 0]] * 6, "state 'A', action 'right': the probability nan"),
    ],
)
def test_bad_policies(policy, message):
    with pytest.raises(ValueError, match=message):
        rl.evaluate_policy(EXAMPLE(), policy)


def test_bad_values_and_problems():
    with pytest.raises(ValueError, match="shape"):
        rl.action_values(EXAMPLE(), [0, 0])
    with pytest.raises(ValueError, match="state 'B' has the value nan"):
        rl.bellman_backup(EXAMPLE(), [0, math.nan, 0, 0, 0, 0])
    with pytest.raises(TypeError, match="MDP or a Maze"):
        rl.solve("complex")
