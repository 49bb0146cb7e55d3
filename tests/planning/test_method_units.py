"""Each method alone, because behind a certificate its faults would show only as slowness."""

import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import rlcore as rl
from rlcore.planning import (
    extrapolation,
    gauss_seidel,
    horizon,
    howard,
    linear,
    solver,
    sparse_system,
    sweeps,
    textbook,
)
from rlcore.planning.choices import choices_of
from rlcore.planning.extrapolation import extrapolated_estimates
from rlcore.planning.precise import Values
from rlcore.planning.routes import full_route
from rlcore.planning.sweeps import Sweeps
from tests.planning import brute_force
from tests.planning.brute_force import assert_certified, assert_within, awkward_mdp
from tests.planning.parts import END, close, model, policy_of, problem, uncompiled  # noqa: F401
from tests.planning.shapes import build, line, tangle

LIMITS = "MOST_SWEEPS", "MOST_WORK", "FREE_WORK"


def zeros(choices):
    return Values.of(np.zeros(choices.n_states))


def far_prize(n):
    """Any state may quit for nothing, or pay 1 to go on towards a prize of n + 1."""
    return problem(*([(0, END), (-1, s + 1)] for s in range(n - 1)), [(0, END), (n + 1, END)])


def dense_optimum(mdp):
    chances, rewards = mdp.to_arrays()
    chances[:, :, np.flatnonzero(mdp.terminal)] = 0
    v = np.zeros(len(rewards))
    for _ in range(8):
        greedy = np.arange(len(v)), (rewards + mdp.gamma * chances @ v).argmax(axis=1)
        v = np.linalg.solve(np.eye(len(v)) - mdp.gamma * chances[greedy], rewards[greedy])
    return v[: mdp.n_states]


@pytest.mark.parametrize("gamma", [0.5, 1 - 1e-9])
@pytest.mark.parametrize("seed", range(5))
def test_small_discounted_problems_are_certified(seed, gamma):
    mdp = awkward_mdp(seed + 2000, gamma)
    truth = brute_force.optimal_values(mdp)
    for solution in rl.solve(mdp), rl.policy_iteration(mdp):
        assert_certified(mdp, solution, truth)
        assert solution.error_bound <= 1e-6
    even = mdp.legal / np.maximum(mdp.legal.sum(axis=1, keepdims=True), 1)
    assert_within(rl.evaluate_policy(mdp, even), brute_force.policy_values(mdp, even))


def test_a_policys_equations_have_a_unit_diagonal():
    chain = model([(0, {0: 0.5, 1: 0.375, END: 0.125})], [(0, 0)], [], gamma=0.5)
    matrix, scales = linear._equations(chain)
    assert scales.tolist() == [0.75, 1, 1]
    assert matrix.toarray().tolist() == [[1, -0.25, 0], [-0.5, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("reward", [1e-30, 1, 1e30])
def test_a_policys_values_are_refined_past_float64(reward):
    mdp = problem([(reward, {0: 0.3, 1: 0.7})], [(reward / 3, {0: 0.9, END: 0.1})], gamma=0.99)
    choices = choices_of(mdp)
    values = linear.policy_values(choices, policy_of(0, 1), zeros(choices))
    for *parts, true in zip(*values, brute_force.optimal_values(mdp), strict=True):
        assert abs(sum(map(Fraction, parts)) / true - 1) < 1e-27


def test_refinement_stops_once_a_correction_is_not_half_the_last(monkeypatch):
    choices = model([(1, END)])
    for share, refined in (0.45, False), (0.55, True):
        monkeypatch.setattr(linear.SparseSystem, "solve", lambda _, right, k=share: k * right)
        found = linear.policy_values(choices, policy_of(0), zeros(choices)).high[0]
        assert found == close(1 if refined else share)


def test_a_policy_with_no_values_keeps_the_guess():
    choices = model([(1, 1)], [(1, 0)])
    assert linear.policy_values(choices, policy_of(0, 1), zeros(choices)).high.tolist() == [0, 0]
    singular = sparse_system.SparseSystem(sparse.csr_array(np.ones((2, 2))))
    assert np.isnan(singular.solve(np.ones(2))).all()


def walk_matrix(successors, gamma=0.9):
    n, k = successors.shape
    places = np.arange(n).repeat(k), successors.ravel()
    return sparse.eye_array(n, format="csr") - sparse.csr_array((np.full(n * k, gamma / k), places))


def ring(n):
    return (np.arange(n)[:, None] + [-1, 1]) % n


def knot(n):
    return np.column_stack([ring(n)[:, 1], np.random.default_rng(0).integers(n, size=n)])


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_bicgstab_solves_n_equations_in_n_steps(scale):
    matrix, v = walk_matrix(knot(6)), np.arange(1.0, 7) * scale
    assert_allclose(sparse_system._bicgstab(matrix, matrix @ v, 6, np.asarray), v, rtol=1e-8)
    assert sparse_system._bicgstab(matrix, matrix @ v, 2, np.asarray) is None
    for shortcut in sparse_system._factored(matrix), sparse_system._factored(matrix * 4):
        assert_allclose(sparse_system._bicgstab(matrix, matrix @ v, 1, shortcut), v)
    identity = sparse.eye_array(6, format="csr")
    assert_allclose(sparse_system._bicgstab(identity, v, 1, np.asarray), v)


def test_bicgstab_gives_up_when_it_breaks_down():
    assert sparse_system._bicgstab(sparse.csr_array((2, 2)), np.ones(2), 9, np.asarray) is None


def test_the_thin_part_of_a_tangle_is_solved_exactly_and_the_rest_left_alone(monkeypatch):
    matrix, right = walk_matrix(knot(301)), np.cos(np.arange(301))
    thin = sparse_system._band_widths(matrix) <= 20
    monkeypatch.setattr(sparse_system, "THIN", 20)
    found = list(sparse_system._methods(matrix))[1].keywords["shortcut"](right)
    assert_allclose(matrix[thin][:, thin] @ found[thin], right[thin])
    assert_allclose(found[~thin], right[~thin])


def test_a_band_is_narrow_on_a_shuffled_ring_even_with_a_hub():
    names = np.random.default_rng(0).permutation(400)
    successors = names[ring(400)][np.argsort(names)]
    widths = sparse_system._band_widths(walk_matrix(successors))
    assert (widths.min(), widths.max()) == (0, 2)
    with_hub = np.column_stack([successors, np.zeros(400, int)])
    assert sparse_system._band_widths(walk_matrix(with_hub)).max() <= 2


@pytest.mark.parametrize(
    ("successors", "thin", "count"),
    [(knot(300), 20, 1), (ring(301), 20, 1), (knot(301), 1500, 2), (knot(301), 20, 3)],
    ids=["small", "thin", "wide", "tangled"],
)
def test_only_a_large_and_wide_system_is_iterated_before_it_is_factored(
    successors, thin, count, monkeypatch
):
    monkeypatch.setattr(sparse_system, "THIN", thin)
    matrix, v = walk_matrix(successors, 0.1), np.cos(np.arange(len(successors)))
    methods = list(sparse_system._methods(matrix))
    assert len(methods) == count
    for method in methods:
        assert_allclose(method(matrix @ v), v, atol=1e-7)


def test_a_method_that_fails_is_not_tried_again(monkeypatch):
    failures = []
    monkeypatch.setattr(sparse_system, "_methods", lambda _: iter([failures.append, np.negative]))
    system = sparse_system.SparseSystem(None)
    assert (system.solve(1), system.solve(2), failures) == (-1, -2, [1])


def test_a_plain_round_looks_one_step_ahead_and_any_other_further():
    choices, quitting = choices_of(far_prize(6)), policy_of(0, 2, 4, 6, 8, 10)
    for plain_rounds, rounds in (9, 7), (2, 4), (0, 2):
        found = howard.improve(choices, quitting, plain_rounds=plain_rounds)
        assert (found.values.high.tolist(), found.rounds) == ([2, 3, 4, 5, 6, 7], rounds)
    assert howard.improve(choices, quitting).rounds == 2
    assert rl.policy_iteration(far_prize(6)).iterations == 7


def test_an_action_is_replaced_only_by_a_clearly_better_one():
    choices = model([(1e-9, END), (1e-9, END)], [(0, END), (1e-9, END)])
    for plain_rounds in 0, 9:
        found = howard.improve(choices, policy_of(1, 2), plain_rounds=plain_rounds)
        assert (found.policy.tolist(), found.rounds) == ([1, 3], 2)
    tied = model([(3, END), (3, END), (5, END)])
    gains = howard._clear_gains(tied, Values.of(np.array([2.5])), policy_of(0))
    assert gains[0] == 0
    assert -1e-12 < gains[1] < 0
    assert 2 - 1e-12 < gains[2] < 2


def test_small_gains_are_not_taken_for_setbacks():
    choices = choices_of(far_prize(6))
    choices = choices.paying(choices.rewards / 64)
    assert howard.improve(choices, policy_of(*range(0, 12, 2)), plain_rounds=9).rounds == 7


def test_by_default_even_the_first_round_looks_ahead():
    choices = choices_of(far_prize(2))
    assert howard.improve(choices, policy_of(0, 2)).rounds == 2


def test_a_switch_that_gains_nothing_is_not_made():
    choices, policy = model([(0, END), (0, END)], [(0, END), (0, END)]), policy_of(1, 2)
    gains = np.array([0.0, 0.0, 0.0, 0.5])
    assert howard._switch(choices, gains, policy, far=False).tolist() == [1, 3]
    assert gauss_seidel.look_ahead(choices.paying(gains), policy).tolist() == [1, 3]


def test_looking_ahead_keeps_a_choice_that_leads_to_the_same_gain():
    choices = model([(0, 1), (0, 1)], [(0, END), (0, END)])
    gains = np.array([0.0, 0.0, 0.0, 0.5])
    assert howard._switch(choices, gains, policy_of(1, 2), far=True).tolist() == [1, 3]


def test_a_leap_leads_states_as_rich_as_the_frontier_but_no_richer():
    choices = model([(1, END), (5, 2)], [(2, END), (5, 2)], [(1, END)])
    values, frontier = Values.of(np.array([1.0, 2.0, 1.0])), np.array([False, False, True])
    assert howard._leap(choices, policy_of(0, 2, 4), values, frontier, 9)[0].tolist() == [1, 2, 4]
    nowhere = howard._leap(choices, policy_of(0, 2, 4), values, np.zeros(3, bool), 9)
    assert (nowhere[0].tolist(), nowhere[2]) == ([0, 2, 4], 3)


def test_a_policy_that_never_ends_is_reported_or_else_refused():
    choices = model([(0, END), (1, 0)])
    found = howard.improve(choices, policy_of(0), until_endless=True)
    assert (found.values.high, found.policy, found.rounds, found.endless) == (0, 0, 1, 1)
    found = howard.improve(choices, policy_of(0))
    assert (found.policy, found.rounds, found.endless) == (0, 1 + howard.SETBACKS, None)


@pytest.mark.parametrize(
    ("toll", "reach", "led", "next_reach"),
    [(-1, 2, [3, 4], 4), (-1, 4, [1, 2, 3, 4], 6), (-9, 8, [], 3), (-3, 5, [3, 4], 6)],
)
def test_a_leap_leads_states_within_reach_wherever_that_pays(toll, reach, led, next_reach):
    choices = model(*([(0, END), (toll, s + 1)] for s in range(5)), [(0, END), (7, END)])
    policy = policy_of(0, 2, 4, 6, 8, 11)
    values = linear.policy_values(choices, policy, zeros(choices))
    policy, values, reach = howard._leap(choices, policy, values, np.arange(6) == 5, reach)
    assert (np.flatnonzero(policy % 2).tolist(), reach) == ([*led, 5], next_reach)
    assert values.high.tolist() == [(7 + toll * (5 - s)) * (s in [*led, 5]) for s in range(6)]


def test_leaps_cross_a_chain_that_looking_ahead_only_creeps_along(monkeypatch):
    monkeypatch.setattr(howard, "CREEPING", 2)
    monkeypatch.setattr(howard, "look_ahead", lambda gains, policy: gains.best(gains.rewards))
    found = howard.improve(choices_of(far_prize(8)), policy_of(*range(0, 16, 2)), plain_rounds=1)
    assert (found.values.high.tolist(), found.rounds) == (list(range(2, 10)), 1 + 2 + 1 + 1)


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_a_brisk_policy_breaks_ties_towards_the_best_ending(scale):
    choices = model([(scale, END), (0, 1)], [(2 * scale, END)], [(0, 2), (0, 1)], [(0, 1), (0, 2)])
    v = np.array([1, 1, 1 + 2**-50, 1]) * scale
    assert howard.brisk_policy(choices, v).tolist() == [1, 2, 5, 6]
    v[2] = 1.001 * scale
    assert howard.brisk_policy(choices._replace(gamma=0.5), v).tolist() == [0, 2, 4, 7]


@pytest.mark.parametrize(("gamma", "choice"), [(1, 1), (0.5, 0)])
def test_a_brisk_policy_ends_unless_it_is_discounted(gamma, choice):
    choices = model([(0, 0), (-1, END)], [(-1, END), (0, END)], gamma=gamma)
    assert howard.brisk_policy(choices, np.zeros(2)).tolist() == [choice, 3]


def ordered(mdp, goal):
    choices = choices_of(mdp)
    return gauss_seidel.ordered_estimates(choices, full_route(choices, choices.ends), goal)


def test_one_ordered_sweep_solves_a_problem_with_no_chance():
    mdp = problem([(-1, 2), (-1, 1)], [(-1, 0), (-1, 3)], [(-1, 0)], [(-2, END)])
    v, rounds = next(ordered(mdp, 1e-6))
    assert (v.tolist(), rounds) == ([-4, -3, -5, -2], 1)
    assert rl.solve(mdp).iterations == 1


@pytest.mark.parametrize(("gamma", "shift"), [(0.9, 0), (1, -1)])
def test_ordered_sweeps_close_in_on_the_values(gamma, shift):
    mdp = tangle(8, gamma, [0], shift)
    estimates, truth = ordered(mdp, 1e-3), dense_optimum(mdp)
    (first, rounds), (second, later) = next(estimates), next(estimates)
    assert abs(first - truth).max() < 1e-3
    assert abs(second - truth).max() < 1e-3 / 30
    assert 2 <= rounds < later < 12


def test_ordered_sweeps_end_with_their_best_values_in_the_states_own_order():
    mdp = problem([(1, {1: 0.5, 0: 0.5})], [(2, {0: 0.5, END: 0.5})])
    estimates = list(ordered(mdp, 1e-6))
    assert estimates[-1][0] == close([8, 6])
    assert estimates[0][1] >= 2
    assert estimates[-1][1] >= 20
    assert next(ordered(problem([(-1, {0: 0.5, END: 0.5})]), 1e-6))[1] == 2


def test_an_ordered_sweep_reports_a_fall_as_a_change():
    assert gauss_seidel._improve(model([(1, 1)], []), np.array([5.0, 0.0]), policy_of(0, 1)) == 4


def test_ordered_sweeps_sum_a_geometric_series():
    # A sweep closes 1% of the gap, so 20 rounds of them would leave a sixth of it.
    mdp = problem([(1, {1: 0.99, END: 0.01})], [(0, 0)])
    v, rounds = next(ordered(mdp, 1e-6))
    assert_allclose(v, 100)
    assert rounds < 6


@pytest.mark.parametrize(
    ("step", "ratio"),
    [([4, 2], 0.5), ([4.1, 1.9], 0.5), ([5, 1], 0), ([8, 4], 0), ([12, 6], 0), ([1, 0.5], 0)],
)
def test_a_ratio_is_steady_if_every_state_shares_it_and_it_is_slow(step, ratio):
    assert gauss_seidel._steady_ratio(np.array([8.0, 4.0]), np.array(step)) == ratio


def test_sweeps_start_from_the_worst_reward_for_ever():
    assert gauss_seidel._floor(model([(-3, 0), (1, 0)], [(0, 0)], gamma=0.75)) == -12
    assert gauss_seidel._floor(model([(3, 0)], gamma=0.75)) == 0
    assert -1e3 < gauss_seidel._floor(model([(-1, 1)], [(-1, END)])) < -2
    assert math.isfinite(gauss_seidel._floor(model([(-1e300, 0)], gamma=0.5)) * 1e9)


@pytest.mark.parametrize(("gamma", "goal"), [(0.5, 1e-3), (0.999, 1e-6)])
def test_extrapolation_adds_the_constant_that_sweeps_would_take_long_to_reach(gamma, goal):
    mdp = tangle(6, gamma)
    v, rounds = next(extrapolated_estimates(choices_of(mdp), goal))
    assert abs(v - dense_optimum(mdp)).max() <= goal
    assert rounds < 6
    assert rl.solve(mdp, tolerance=goal).iterations == rounds


def test_extrapolation_is_exact_for_one_state():
    v, rounds = next(extrapolated_estimates(model([(1, 0)], gamma=0.9), 1e-6))
    assert (v[0], rounds) == (close(10), 1)


@pytest.mark.parametrize("scale", [2.0**-20, 2.0**20])
def test_extrapolation_is_the_same_at_any_scale_and_stops_at_rounding(scale):
    choices = choices_of(tangle(6, 0.9))
    for goal in 1e-6, 0.0:
        v, rounds = next(extrapolated_estimates(choices, goal))
        scaled = next(extrapolated_estimates(choices.paying(choices.rewards * scale), goal * scale))
        assert (scaled[0].tolist(), scaled[1]) == ((v * scale).tolist(), rounds)


def test_extrapolation_gives_up_soon_where_the_spread_shrinks_slowly(monkeypatch):
    rounds, adopt = [], extrapolation.adopt
    monkeypatch.setattr(extrapolation, "adopt", lambda *args: rounds.append(1) or adopt(*args))
    assert list(extrapolated_estimates(model([(1, 1)], [(0, 0)], gamma=0.9999), 1e-6)) == []
    assert 2 <= len(rounds) < 20


def test_exact_evaluations_take_over_where_sweeps_are_slow():
    here, left, right = line(24)
    solution = rl.solve(build([[left, right]], 0.5, -1, 1, [0, 23]), tolerance=1e-13)
    assert solution.v.tolist() == (-here * (23 - here)).tolist()


def test_exact_rounds_are_counted_with_the_sweeps(monkeypatch):
    monkeypatch.setattr(solver, "_estimates", lambda *_: [(np.zeros(1), 7)])
    assert rl.solve(problem([(1, 0)], gamma=0.5)).iterations == 7 + 1


def test_estimates_are_taken_for_as_long_as_each_halves_the_bound(monkeypatch):
    task = solver.reduce(problem([(1, 0)], gamma=0.5))

    def rounds(*errors):
        estimates = [(np.array([2.0 + error]), i + 1) for i, error in enumerate(errors)]
        monkeypatch.setattr(solver, "_estimates", lambda *_: estimates)
        return solver._by_sweeps(task, 0.01)[1]

    assert rounds(1, 0.4, 0.15, 0.005, 0) == 4
    assert rounds(1, 0.6, 0) == 2
    assert rounds(math.inf, 1, 0) == 3
    assert rounds(1, 0.4, 0.3, 0) == 3


def test_sweeps_stop_at_the_first_change_within_the_threshold(monkeypatch):
    for chunk in 1, 5, 2**24:
        monkeypatch.setattr(sweeps, "CHUNK", chunk)
        run = Sweeps(model([(-1, 0)], gamma=0.5))
        run.advance(2, 0.0)
        assert (run.count, run.change, run.v, run.before) == (2, 0.5, -1.5, -1)
        run.advance(99, 2.0**-4)
        assert (run.count, run.change) == (5, 2.0**-4)
        assert run.settle(2.0**-40)
        assert (run.count, run.change) == (41, 2.0**-40)
        assert not run.settle(0.0)
        assert (run.v, run.change) == (-2, 0)


@pytest.mark.parametrize(
    ("value", "change", "stalls"),
    [
        (2.0**40, 2.0**-10, True),
        (2.0**40, 1.0, False),
        (2.0**-40, 2.0**-80, False),
        (np.inf, np.inf, True),
    ],
)
def test_sweeps_have_stalled_if_a_change_that_rounding_explains_does_not_shrink(
    value, change, stalls
):
    run = Sweeps(model([(1, 0)], gamma=0.5))
    changes = iter([change, change, 2.0**-99])

    def advance(limit, threshold):
        run.count, run.change, run.v[0] = limit, next(changes), value

    run.advance = advance
    assert run.settle(2.0**-99) != stalls


def test_sweeps_are_refused_only_if_their_pace_would_take_too_long(monkeypatch):
    # The changes are 0.99 to the power of the sweeps, and fall to 1e-6 in 1,375 of them.
    def settles(most_sweeps, most_work, free_work=0):
        for name, value in zip(LIMITS, (most_sweeps, most_work, free_work), strict=True):
            monkeypatch.setattr(sweeps, name, value)
        return Sweeps(model([(1, 0)], gamma=0.99)).settle(1e-6)

    assert settles(1300, 0)
    assert settles(0, 2 * 1300)
    assert settles(0, 0, free_work=2 * 1400)
    with pytest.raises(ValueError, match="after 496 sweeps"):
        settles(0, 0, free_work=2 * 496)
    with pytest.raises(ValueError, match=r"after 112 sweeps, values still change by 0.328 "):
        settles(1200, 2 * 1200)


def test_sweeps_are_not_judged_until_news_of_the_ending_has_spread(monkeypatch):
    for name in LIMITS:
        monkeypatch.setattr(sweeps, name, 0)
    run = Sweeps(model(*([(-1, s + 1)] for s in range(29)), [(-1, END)]))
    run.change, run.count = 1.0, 200
    run._judge_pace(0.0, 1e-6)
    run.count = 300
    with pytest.raises(ValueError, match="too slowly"):
        run._judge_pace(0.0, 1e-6)


@pytest.mark.parametrize("gamma", [0.5, 0.9])
def test_value_iteration_makes_no_more_sweeps_than_its_tolerance_needs(gamma):
    # After k sweeps the error is γᵏ / (1 - γ).
    needed = math.ceil(math.log(1e-3 * (1 - gamma), gamma))
    solution = rl.value_iteration(problem([(1, 0)], gamma=gamma), tolerance=1e-3)
    assert needed <= solution.iterations <= needed + 1


def test_value_iteration_goes_on_where_a_small_change_is_not_yet_a_small_error():
    solution = rl.value_iteration(problem([(-1, {0: 0.9, END: 0.1})]), tolerance=1e-3)
    assert abs(solution.v[0] + 10) <= solution.error_bound <= 1e-3
    assert solution.error_bound > 1e-4


def test_value_iteration_turns_to_the_general_bound_only_where_the_quick_one_fails(monkeypatch):
    free_steps = problem([(0, {0: 0.9, 1: 0.1})], [(1, END)])
    assert rl.value_iteration(free_steps, tolerance=1e-3).error_bound <= 1e-3
    monkeypatch.setattr(textbook, "certify", None)
    for mdp in problem([(-1, {0: 0.9, END: 0.1})]), problem([(1, END)]):
        assert rl.value_iteration(mdp).error_bound <= 1e-6


def test_value_iteration_points_to_solve_for_a_tolerance_that_it_cannot_meet():
    mdp = problem([(0.1, 0)], gamma=0.5)
    with pytest.raises(ValueError, match=r"found is \S+; rl.solve does not depend"):
        rl.value_iteration(mdp, tolerance=1e-30)
    with pytest.raises(ValueError, match="cannot certify a tolerance"):
        rl.value_iteration(problem([(0.1, END)]), tolerance=1e-30)
    with pytest.raises(ValueError, match=r"found is [-.e0-9]+$"):
        rl.solve(mdp, tolerance=1e-30)


def test_a_fixed_number_of_sweeps_is_bounded_for_the_policy_of_the_last():
    mdp = problem([(1, END), (0, 1)], [(4, END)], gamma=0.5, start=0)
    solution = rl.value_iteration(mdp, sweeps=1)
    assert (solution.policy.tolist(), solution.q[0].tolist()) == ([0, 0], [1, 0])
    assert 1 <= solution.error_bound <= 2.1
    assert rl.value_iteration(mdp, sweeps=1, tolerance=solution.error_bound) == solution
    assert rl.value_iteration(problem([(-1, END), (-1, 0)]), sweeps=2).error_bound < 1e-12
    assert rl.value_iteration(problem([(0, 1)], [(1, END)]), sweeps=1).error_bound == math.inf


def test_a_bound_after_sweeps_covers_a_policy_that_is_no_longer_greedy():
    # After one sweep v is exact, but the policy took 1 and then -8, and not 1 and then 0.
    mdp = problem([(1, 1), (1, END)], [(-8, END)], gamma=0.5)
    solution = rl.value_iteration(mdp, sweeps=1)
    assert (solution.policy[0], solution.error_bound >= 4) == (0, True)


def test_a_fixed_number_of_sweeps_may_not_overflow(monkeypatch):
    monkeypatch.setattr(Sweeps, "advance", lambda run, *_: run.v.fill(np.inf))
    with pytest.raises(ValueError, match="overflow"):
        rl.value_iteration(problem([(1, 0)]), sweeps=1)


def test_before_any_backup_q_is_0_and_the_policy_is_legal():
    mdp = problem([None, (5, 0)], [(1, 0), (2, 0)], gamma=0.5, start=0)
    for solution in rl.value_iteration(mdp, sweeps=0), rl.solve(mdp, horizon=0):
        assert solution.q.tolist() == [[-np.inf, 0], [0, 0]]
        assert (solution.iterations, solution.start_value) == (0, 0)
    assert rl.value_iteration(mdp, sweeps=0).policy.tolist() == [1, 0]


def test_a_horizon_does_not_depend_on_how_it_is_cut_into_calls(monkeypatch):
    mdp = problem([(1, END), (0, 1)], [(0, END), (0, 2)], [(5, END)], start=0)
    whole = rl.solve(mdp, horizon=5)
    assert whole.policy[:, 0].tolist() == [1, 1, 1, 0, 0]
    monkeypatch.setattr(horizon, "MAX_PAIRS", 15)
    for chunk in 1, 12:
        monkeypatch.setattr(horizon, "CHUNK", chunk)
        assert rl.solve(mdp, horizon=5) == whole
    with pytest.raises(ValueError, match="past the limit of 15"):
        rl.solve(mdp, horizon=6)


def test_an_evaluated_policy_comes_back_tidy_with_its_q():
    mdp = problem([(1, 1), (3, 0)], [], gamma=0.5, start=0)
    fixed = rl.evaluate_policy(mdp, [0.0, 7])
    assert (fixed.policy.tolist(), fixed.policy.dtype) == ([0, -1], np.int64)
    assert_allclose(fixed.q, [[1, 3.5], [0, 0]])
    assert (fixed.start_value, fixed.iterations) == (close(1), 1)
    mixed = rl.evaluate_policy(mdp, [[0.5 + 1e-7, 0.5 + 1e-7], [3, 3]])
    assert mixed.policy.tolist() == [[0.5, 0.5], [0, 0]]
    assert mixed.start_value == close(8 / 3)
    assert repr(rl.solve(problem([(1, END)]))).startswith("Solution(1 states, error_bound=")


def test_refusals_name_the_argument_and_the_state():
    mdp = rl.MDP.from_table({"in": {0: [(1, "in", 1, False)], 1: [(1, "out", 0, False)]}}, gamma=1)
    for call, error, message in [
        (lambda: rl.value_iteration(mdp, tolerance=0), ValueError, "^tolerance must"),
        (lambda: rl.evaluate_policy(mdp, "left"), TypeError, "^policy must"),
        (lambda: rl.evaluate_policy(mdp, [2, 0]), ValueError, "from 0 to 1$"),
        (lambda: rl.evaluate_policy(mdp, [0, 0]), ValueError, "state 'in' is on a loop"),
        (lambda: rl.action_values(mdp, "high"), TypeError, "^v must"),
        (lambda: rl.action_values(mdp, [0, np.inf]), ValueError, "^v: state 'out' has"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert rl.action_values(mdp, [-np.inf, 0])[0, 0] == -np.inf


def test_only_a_random_policy_is_charged_for_its_rounded_products():
    mdp = problem([(2.0**40, END), (2.0**40, END)])
    assert rl.evaluate_policy(mdp, [[1, 0]]).error_bound == close(2.0**-13)
    assert rl.evaluate_policy(mdp, [[0.5, 0.5]]).error_bound > 2.0**-9


@pytest.mark.parametrize(
    ("choices", "patience"),
    [([*([(-1, s + 1)] for s in range(29)), [(-1, END)]], 4 * 29 + 100), ([[(-1, 0)]], 100)],
)
def test_sweeps_get_four_times_the_depth_and_a_hundred_more(monkeypatch, choices, patience):
    monkeypatch.setattr(sweeps, "FREE_WORK", 0)
    run = Sweeps(model(*choices))
    run.change, run.count = 1.0, patience
    run._judge_pace(0.0, 1e-6)
    run.count += 1
    run._judge_pace(0.0, 1.0)  # No pace is needed to reach a threshold that is met.
    with pytest.raises(ValueError, match="too slowly"):
        run._judge_pace(0.0, 1e-6)


@pytest.mark.parametrize(
    ("value", "roundings", "stalls"),
    [(1.0, (1e6, 1e6), True), (1.0, (1e6 + 1, 1e6 + 1), False), (np.inf, (2, 1), True)],
)
def test_a_million_roundings_are_the_most_that_pass_for_noise(value, roundings, stalls):
    run = Sweeps(model([(1, 0)], gamma=0.5))
    changes = iter([*(2.0**-52 * count for count in roundings), 2.0**-99])

    def advance(limit, threshold):
        run.count, run.change, run.v[0] = run.count + 2 * 10**6, next(changes), value

    run.advance = advance
    assert run.settle(2.0**-99) != stalls


def test_stalled_sweeps_whose_bound_just_meets_the_tolerance_are_an_answer(monkeypatch):
    found = textbook.certify_quickly
    monkeypatch.setattr(textbook, "certify_quickly", lambda *x: found(*x)._replace(bound=0.5))
    assert rl.value_iteration(problem([(1, END)]), tolerance=0.5).v.tolist() == [1]
