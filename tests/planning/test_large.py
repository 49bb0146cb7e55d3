"""Shapes on which sweeps, factors or policy iteration alone would take for ever."""

import _thread
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rlcore as rl
from tests.planning.shapes import assert_close, assert_earned, build, line, tangle

N = 20_000
exact_planners = pytest.mark.parametrize("plan", [rl.solve, rl.policy_iteration])


@exact_planners
def test_a_random_walk_takes_the_product_of_its_distances(plan):
    here, left, right = line(N)
    solution = plan(build([[left, right]], 0.5, -1, 1, [0, N - 1]))
    assert_close(solution, -here * (N - 1 - here))
    assert solution.error_bound <= 1e-6


@exact_planners
def test_a_far_prize_is_found_when_every_state_may_quit(plan):
    here, _, right = line(N)
    rewards = np.tile([0.0, -1.0], (N, 1))
    rewards[N - 2, 1] = N
    solution = plan(build([[0 * here + N - 1], [right]], 1.0, rewards, 1, [N - 1]))
    assert_close(solution, np.where(here < N - 1, here + 2, 0))


@exact_planners
def test_a_fair_walk_that_may_rest_wins_in_proportion(plan):
    here, left, right = line(N)
    rewards = np.zeros((N, 2))
    rewards[N - 2, 1] = 0.5
    solution = plan(build([[here, here], [left, right]], 0.5, rewards, 1, [0, N - 1]))
    assert_close(solution, np.where(here < N - 1, here / (N - 1), 0), 1e-16)


@exact_planners
def test_a_walk_that_may_quit_goes_on_from_far_away(plan):
    here, left, right = line(N)
    cost, edge = 2.0**-28, N - 1 - 2**14  # Where the parabola below touches 0.
    rewards = np.tile([0.0, -cost], (N, 1))
    rewards[N - 2, 1] += 0.5
    solution = plan(build([[0 * here, 0 * here], [left, right]], 0.5, rewards, 1, [0, N - 1]))
    assert_close(solution, np.where(here < N - 1, cost * np.maximum(here - edge, 0) ** 2, 0))
    assert solution.iterations < 200


@pytest.mark.parametrize("prize_ends", [True, False])
def test_loops_of_tiny_cost_are_not_taken_for_a_huge_prize(prize_ends):
    n = 50
    rows = {
        s: {
            "back": [(1, max(s - 1, 0), -1e-9, False)],
            "on": [(1, s + 1, -1e-9, False)],
            "quit": [(1, s, 0, True)],
        }
        for s in range(n)
    }
    rows[n] = {"on": [(1, n + 1, 1e9, prize_ends)]}
    rows[n + 1] = {"back": [(1, 0, -2e9, False)], "quit": [(1, 0, 0, True)]}
    mdp = rl.MDP.from_table(rows, gamma=1)
    solution = rl.solve(mdp)
    assert_close(solution, [1e9] * (n + 1) + [0], n * 1e-9)
    assert (solution.policy[: n + 1] == mdp.action_index("on")).all()


def test_one_pit_dooms_a_whole_walk():
    here, left, right = line(N)
    right[0] = 0
    solution = rl.solve(build([[left, right], [here, here]], 0.5, -1, 1, [N - 1]))
    assert (solution.v[:-1] == -np.inf).all()


@pytest.mark.parametrize("plan", [rl.solve, rl.policy_iteration, rl.value_iteration])
@pytest.mark.parametrize("prize", [1, 2**40])
def test_a_tied_action_that_takes_7_to_the_200_steps_is_not_taken(plan, prize):
    here, left, right = line(200)
    rewards = np.zeros((200, 2))
    rewards[198] = 0.125 * prize, 0.875 * prize
    solution = plan(build([[left, right], [right, left]], [0.875, 0.125], rewards, 1, [199]))
    assert_close(solution, prize * (here < 199))
    assert (solution.policy[:-1] == 1).all()


def test_a_ring_with_almost_no_discount():
    here, gamma = np.arange(N), 1 - 1e-9
    solution = rl.solve(build([[(here + 1) % N]], 1.0, (here == 0)[:, None], gamma))
    rate = np.log1p(gamma - 1)
    assert_close(solution, np.exp(rate * (-here % N)) / -np.expm1(rate * N), 1e-10)
    assert solution.error_bound <= 1e-6


@pytest.mark.parametrize(
    ("gamma", "terminal", "shift"),
    [(0.99, [], 0), (1 - 1e-9, [], 0), (0.99, [0], 0), (1, [0], -1), (1, [0], -0.95)],
)
def test_planners_agree_on_tangled_graphs(gamma, terminal, shift):
    mdp = tangle(5_000, gamma, terminal, shift)
    solution, exact = rl.solve(mdp), rl.policy_iteration(mdp)
    assert solution.error_bound <= 1e-6
    assert_close(solution, exact.v, exact.error_bound)
    assert_earned(mdp, solution)


def test_a_long_tail_on_a_tangle():
    head, tail = 10_000, 2_000
    successors = np.random.default_rng(0).integers(head, size=(1, 3, head + tail))
    successors[0, :, head:] = np.array(line(tail)) + head
    successors[0, 0, :10] = head
    solution = rl.solve(build(successors, 1 / 3, -1, 1, [head + tail - 1]))
    # With a wall at its start, a lazy walk takes 3(i + 1) steps to get from i to i + 1.
    np.testing.assert_allclose(np.diff(solution.v[head:]), 3 * np.arange(1, tail), atol=2e-6)


def test_threads_share_a_large_model_and_agree():
    mdp = tangle(40_000, 0.95)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(rl.solve, [mdp] * 3)
    assert others == [first, first]
    assert abs(rl.bellman_backup(mdp, first.v) - first.v).max() <= 2 * first.error_bound


def test_ctrl_c_stops_a_long_run():
    mdp = tangle(5_000, 1.0)
    timer = threading.Timer(0.2, _thread.interrupt_main)
    rl.value_iteration(mdp, sweeps=1)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        rl.value_iteration(mdp, sweeps=10**12)
