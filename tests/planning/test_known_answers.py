"""Textbook figures, and the small inputs on which other planners have gone wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlcore as rl
from tests.planning.shapes import assert_close, assert_earned, lake

each_planner = pytest.mark.parametrize("plan", [rl.solve, rl.policy_iteration, rl.value_iteration])
FROZEN_LAKE = "SFFF\nFHFH\nFFFH\nHFFG"


def table(rows, gamma=1.0):
    """One outcome for each action: `rows[state][action]` is (next state, reward)."""
    outcomes = {
        state: {action: [(1.0, *move, False)] for action, move in moves.items()}
        for state, moves in rows.items()
    }
    return rl.MDP.from_table(outcomes, gamma=gamma)


@each_planner
def test_a_first_action_that_stays_put_is_no_trap(plan):
    mdp = table({0: {0: (0, -1), 1: (1, -1)}, 1: {0: (1, -1), 1: (2, -1)}, 2: {}})
    assert_close(plan(mdp), [-2, -1, 0])
    assert plan(mdp).policy.tolist() == [1, 1, -1]


@each_planner
def test_with_no_future_a_value_is_the_best_reward(plan):
    assert_close(plan(table({0: {0: (1, 2), 1: (0, 3)}, 1: {0: (0, -4)}}, gamma=0)), [3, -4])


@each_planner
def test_the_policy_reaches_the_goal_when_all_actions_tie(plan):
    mdp = lake("SFG", slip=0, gamma=1)
    assert_close(plan(mdp), [1, 1, 0])
    assert plan(mdp).policy.tolist() == [mdp.action_index("right")] * 2 + [-1]


@each_planner
@pytest.mark.parametrize(
    ("text", "gamma", "value"),
    [("SFF\nFFF\nFFG", 0.99, 0.9054822009), ("SG", 0.9, 5 / 6), (FROZEN_LAKE, 1, 14 / 17)],
)
def test_slippery_lakes(plan, text, gamma, value):
    mdp = lake(text, gamma=gamma)
    assert plan(mdp).start_value == pytest.approx(value, abs=1e-6)
    assert_earned(mdp, plan(mdp))


def test_a_time_limit_counts():
    solution = rl.solve(lake(FROZEN_LAKE, gamma=1), horizon=100)
    assert solution.start_value == pytest.approx(0.744190, abs=1e-6)


@each_planner
def test_values_settle_and_not_only_the_policy(plan):
    mdp = rl.MDP.from_arrays([[[0.75, 0.25]], [[0.25, 0.75]]], [[1], [3]], gamma=0.9)
    assert_close(plan(mdp), [200 / 11, 240 / 11], 1e-13)


@each_planner
def test_no_cap_passes_for_convergence(plan):
    assert plan(table({0: {0: (0, 1)}}, gamma=0.999)).v[0] == pytest.approx(1000, abs=1e-6)


@each_planner
def test_one_successor_may_come_with_two_rewards(plan):
    mdp = rl.MDP.from_table({0: {0: [(0.25, 0, 4, False), (0.75, 0, 0, False)]}}, gamma=0.5)
    assert_close(plan(mdp), [2])


@each_planner
@pytest.mark.parametrize(("gamma", "value"), [(1, -13), (0.9, -(1 - 0.9**13) / 0.1)])
def test_cliff_walking(plan, gamma, value):
    assert plan(rl.problems.cliff_walking(gamma=gamma)).start_value == pytest.approx(value)


@each_planner
@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_a_problem_of_terminal_states_alone(plan, gamma):
    mdp = rl.MDP.from_arrays(np.full((2, 2, 2), 0.5), np.ones((2, 2)), gamma=gamma, terminal=[0, 1])
    solution = plan(mdp)
    assert (solution.v.tolist(), solution.policy.tolist()) == ([0, 0], [-1, -1])
    assert not solution.q.any()


@each_planner
def test_dead_ends_and_free_loops(plan):
    rows = {
        "pit": {"wait": ("pit", -1)},
        "edge": {"wait": ("pit", 5), "go": ("home", -2)},
        "home": {"wait": ("home", 0), "go": ("end", -1)},
        "end": {},
    }
    solution = plan(table(rows))
    assert solution.v.tolist() == [-np.inf, -2, 0, 0]
    assert solution.policy.tolist() == [0, 1, 0, -1]


@each_planner
@pytest.mark.parametrize(("back", "fault"), [(-1, "cancel"), (-0.5, "unbounded")])
def test_a_loop_with_no_value_is_named(plan, back, fault):
    rows = {"in": {0: ("up", 0)}, "up": {0: ("down", 1), 1: ("end", 0)}, "down": {0: ("up", back)}}
    with pytest.raises(ValueError, match=f"state '(up|down)' is on a loop.*{fault}"):
        plan(table(rows | {"end": {}}))


@each_planner
def test_the_least_gain_is_unbounded_too(plan):
    with pytest.raises(ValueError, match=r"state 0 is on a loop.*unbounded"):
        plan(table({0: {0: (0, 5e-324)}}))


@each_planner
def test_a_loop_that_only_just_loses_is_not_worth_taking(plan):
    rows = {0: {0: (1, 1), 1: (2, 0)}, 1: {0: (0, -1 - 1e-9), 1: (2, 0)}, 2: {}}
    assert_close(plan(table(rows)), [1, 0, 0])


@each_planner
def test_the_worked_example(plan):
    illegal = -np.inf
    q = [[illegal, -3, -1], [-2, -3, illegal], [-3, -2, illegal], [-3, -1, illegal], [-2, 0, -2]]
    assert plan(rl.problems.worked_example()).q.tolist() == [*q, [0, 0, 0]]


@each_planner
def test_the_lectures_maze(plan):
    solution = plan(rl.load_maze("complex"))
    assert solution.start_value == pytest.approx(-(104 + 103 + 102 + 101 + 100 + 101) / 6 + 1)
    assert solution.v.sum() == -22_741


def test_a_changing_maze_needs_a_phase():
    maze = rl.load_maze("changing")
    with pytest.raises(ValueError, match="mdp_at"):
        rl.solve(maze)
    assert rl.solve(maze.mdp_at(episode=500)).start_value == pytest.approx(-26.5)


def test_the_3x4_grid_after_ten_sweeps():
    mdp = rl.problems.grid_3x4()
    tenth, corner = rl.value_iteration(mdp, sweeps=10), mdp.state_index((2, 1))
    rows = [0.643001, 0.744237, 0.847734, 1], [0.560418, 0.571766, -1]
    last = [0.475432, 0.410802, 0.472019, 0.272035]
    assert_allclose(tenth.v, np.concatenate([*rows, last]), atol=1e-6)
    assert tenth.iterations == 10
    left = mdp.action_index("left")
    assert tenth.policy[corner] != left
    assert rl.value_iteration(mdp, sweeps=11).policy[corner] == left
    assert rl.action_values(mdp, tenth.v)[corner].argmax() == left


@each_planner
def test_the_3x4_grids(plan):
    rows = [0.644969, 0.744380, 0.847766, 1], [0.566314, 0.571859, -1]
    last = [0.490684, 0.430844, 0.475471, 0.277296]
    assert_close(plan(rl.problems.grid_3x4()), np.concatenate([*rows, last]), 1e-6)
    rows = [0.81156, 0.86781, 0.91781, 1], [0.76156, 0.66027, -1]
    last = [0.70531, 0.65531, 0.61142, 0.38792]
    assert_close(plan(rl.problems.russell_norvig_grid()), np.concatenate([*rows, last]), 1e-5)


@each_planner
def test_the_gambler(plan):
    mdp = rl.problems.gambler()
    solution = plan(mdp)
    assert_allclose(solution.v[[25, 50, 75]], [0.4 * 0.4, 0.4, 0.4 + 0.6 * 0.4], atol=1e-6)
    best = np.flatnonzero(solution.q[51] > solution.v[51] - 1e-5)
    assert [mdp.action_labels[a] for a in best] == [1, 49]


def test_the_books_gridworlds():
    small, large = rl.problems.gridworld_4x4(), rl.problems.gridworld_5x5()
    wandering = rl.evaluate_policy(small, np.full((16, 4), 0.25))
    assert_allclose(wandering.v[[0, 1, 2, 3, 5]], [0, -14, -20, -22, -18], atol=1e-6)
    assert rl.evaluate_policy(large, np.full((25, 4), 0.25)).v[1] == pytest.approx(8.7893, abs=1e-4)
    assert rl.solve(large).v[1] == pytest.approx(10 / (1 - 0.9**5))
