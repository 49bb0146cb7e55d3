"""The parts of a certificate, against exact fractions and the formulas of docs/bounds.md."""

import math
from fractions import Fraction

import numpy as np
import pytest

import rlcore as rl
from rlcore.planning import answers, certificate, quick_certificate
from rlcore.planning.certificate import certify
from rlcore.planning.choices import choices_of
from rlcore.planning.precise import Values, add_product, halves, two_sum
from rlcore.planning.quick_certificate import certify_quickly
from rlcore.planning.residuals import TINY, residuals
from tests.planning.brute_force import awkward_mdp, optimal_values
from tests.planning.parts import (
    END,
    close,
    exact_residuals,
    model,
    policy_of,
    problem,
    uncompiled,  # noqa: F401
)

ULP = 2.0**-52


def unit(outcomes):
    return (6 * outcomes + 10) * ULP


def exact(*parts):
    return sum(map(Fraction, parts))


def test_sums_and_products_lose_nothing():
    draw = np.random.default_rng(0)
    for a, b, c in (draw.normal(size=(40, 3)) * 10.0 ** draw.integers(-3, 3, (40, 3))).tolist():
        assert exact(*two_sum(a, b)) == exact(a, b)
        assert exact(*add_product(0.0, 0.0, a, b)) == exact(a) * exact(b)
        assert exact(*add_product(0.0, 0.0, a * 1e302, b)) == exact(a * 1e302) * exact(b)
        total = exact(*add_product(c, c * 1e-17, a, b))
        assert abs(total - exact(c, c * 1e-17) - exact(a) * exact(b)) < 1e-31 * (
            abs(c) + abs(a * b)
        )
        for half in *halves(a), *halves(a * 1e302), *halves(a * 1e-303):
            assert (math.frexp(half)[0] * 2**26).is_integer()


def test_values_keep_what_rounding_takes():
    values = Values.of(np.ones(1)).plus(np.array([2.0**-70])).plus(np.array([2.0**-71]))
    assert (values.high, values.low) == (1, 3 * 2.0**-71)
    assert values.minus(Values(np.ones(1), np.array([2.0**-71]))) == 2.0**-70
    assert values.minus(Values.of(np.array([0.25]))) == 0.75


@pytest.mark.parametrize("gamma", [0.1, 0.9])
@pytest.mark.parametrize("seed", [0, 7, 9, 12])
def test_a_residual_is_right_to_twice_the_precision(seed, gamma):
    mdp = awkward_mdp(seed, gamma)
    truth = optimal_values(mdp)
    high = np.array(truth, float)
    low = np.array([x - Fraction(y) for x, y in zip(truth, high, strict=True)], float)
    gains, errors = residuals(choices_of(mdp), Values(high, low))
    expected = exact_residuals(mdp, map(exact, high, low))
    for choice, (gain, error) in enumerate(zip(gains, errors, strict=True)):
        if choice in expected:
            assert abs(exact(gain) - expected[choice]) <= error <= 1e-14 * abs(gain) + 1e-27
        else:
            assert (gain, error) == (-math.inf, 0)


def test_a_residual_counts_the_rounding_of_1_less_gamma():
    mdp = problem([(0.9, 0)], gamma=0.1)
    gains, _ = residuals(choices_of(mdp), Values.of(np.ones(1)))
    assert gains[0] == close(float(exact_residuals(mdp, [1])[0]))


def test_a_residual_is_widened_by_the_size_of_its_terms():
    # Both outcomes have |r| = 3 and (1 - γ)|v| = 2. The steps are 4 and 8.
    mdp = problem([(-3, {1: 0.5, END: 0.5})], [(0, END)], [], gamma=0.75)
    values, size = Values.of(np.array([-8.0, -12.0, -12.0])), 3 + 2 + (4 + 8) / 2
    gains, errors = residuals(choices_of(mdp, rounded=True), values)
    assert gains.tolist() == [0.5, 12, 12]
    assert errors[::2] == close([unit(2) * (0.5 + size), unit(0) * 12])
    gains, errors = residuals(choices_of(mdp), Values.of(np.array([-7.5, -12.0, 0.0])))
    assert gains[0] == 0
    assert errors[0] == close(unit(2) ** 2 * (3 + 7.5 / 4 + (4.5 + 7.5) / 2))


def test_the_low_parts_of_values_are_summed_in_single_precision():
    mdp, values = problem([(0, 1)], []), Values(np.zeros(2), np.array([0.25, 0.0]))
    gains, errors = residuals(choices_of(mdp, rounded=True), values)
    assert (gains[0], errors[0]) == (-0.25, close(unit(1) * (0.25 + 0.25)))
    assert residuals(choices_of(mdp), values)[1][0] == close(unit(1) * 0.25 * (1 + 16))
    gains, errors = residuals(choices_of(mdp), Values(np.ones(2), np.array([0.0, 0.25])))
    assert (gains[1], errors[1]) == (-1.25, close(unit(0) * (1.25 + 0.25)))


def test_a_residual_is_widened_by_its_own_size_with_its_low_part():
    choices = choices_of(problem([(1, END)]), rounded=True)
    gains, errors = residuals(choices, Values(np.zeros(1), np.array([-0.25])))
    assert (gains[0], errors[0]) == (1.25, close(unit(1) * (1.25 + 1.25)))


def test_underflow_is_allowed_for():
    zeros = model([(0, 1)], [], gamma=0.5)
    assert residuals(zeros, Values.of(np.zeros(2)))[1].tolist() == [TINY, TINY]
    assert TINY <= certify_quickly(zeros, np.zeros(2), 1.0).bound < 3 * TINY
    assert rl.solve(problem([(0, 0)]), horizon=3).error_bound == 3 * TINY


def least_multiple(mdp, v, policy, w):
    """The least c with d ≤ c·f for every choice, and f > 0 and d ≥ -c·f for the policy's."""
    d = exact_residuals(mdp, v)
    f = {choice: -rise for choice, rise in exact_residuals(mdp, w, paid=False).items()}
    if any(f[choice] <= 0 for choice in policy):
        return math.inf
    c = max(0, *(d[k] / f[k] for k in d if f[k] > 0), *(-d[k] / f[k] for k in policy))
    return float(c) if all(d[k] <= c * f[k] for k in d) else math.inf


@pytest.mark.parametrize("gamma", [0.5, 0.9])
@pytest.mark.parametrize("seed", range(8))
def test_the_quick_bound_finds_the_least_multiple(seed, gamma):
    mdp, draw = awkward_mdp(seed, gamma), np.random.default_rng(seed)
    choices, v = choices_of(mdp), np.zeros(mdp.n_states)
    for noise in 1, 0.01:
        v = rl.value_iteration(mdp, sweeps=5).v + noise * draw.normal(size=len(v))
        v[mdp.terminal] = 0
        for base, slope in (1.0, 0.0), (v.max() + 0.3, 1.0), (v.max() + 5, 1.0):
            found = np.zeros(len(v), np.uint32)
            c = quick_certificate._least_multiple(choices, v, found, True, base, slope)
            assert (found % mdp.n_actions == rl.action_values(mdp, v).argmax(axis=1)).all()
            expected = least_multiple(mdp, v, found.tolist(), base - slope * v)
            assert c == pytest.approx(expected, rel=1e-9, abs=1e-12)


def multiple(choices, v, doubts, base, slope=1.0):
    """With stakes that make each choice's rounding error about as large as its doubt."""
    choices = choices._replace(stakes=np.array(doubts) / unit(1))
    policy = np.zeros(len(v), np.uint32)
    return quick_certificate._least_multiple(choices, np.array(v, float), policy, True, base, slope)


@pytest.mark.parametrize(
    ("gain", "doubt", "holds"),
    [
        (-0.25, 0, True),
        (-0.125, 0, False),
        (-0.0625, 0, False),
        (0.5, 0, False),
        (-0.5, 0.25, True),
        (-0.25, 0.25 - 2**-9, False),
        (-0.25, 0.75, False),
    ],
)
def test_a_choice_that_raises_the_weight_must_surely_lose_enough(gain, doubt, holds):
    # The policy ends, and needs c = 1/8. State 0's other choice raises w from 1 to 2.
    choices = model([(0.125, END), (gain + 1, 1)], [(-1, END)])
    policy, stakes = policy_of(0, 2), np.array([0, doubt, 0, 0]) / unit(1)
    c = quick_certificate._least_multiple(
        choices._replace(stakes=stakes), np.array([0.0, -1.0]), policy, False, 1.0, 1.0
    )
    assert c == (close(0.125) if holds else math.inf)


def test_all_rounding_counts_against_the_quick_bound():
    assert multiple(model([(0, END), (-0.25, END)]), [0], [0, 1], 1.0) == close(0.75)
    assert multiple(model([(1, END)]), [0], [0], 1.0, 0.0) - 1 == close(unit(1), 0.1)
    assert multiple(model([(0, END)]), [-1], [0], 0.0) - 1 == close(2 * unit(1), 0.1)
    # Steps of 4 and -4 cancel in the residual, but not in its error.
    fork = model([(0, {1: 0.5, 2: 0.5})], [(4, END)], [(-4, END)], gamma=0.5)
    assert multiple(fork, [0, 4, -4], [0] * 3, 1.0, 0.0) == close(unit(2) * 2 / 0.5)


def test_the_quick_bound_takes_a_terminal_state_to_end_and_a_tie_to_the_first():
    assert multiple(model([(0, END)], []), [0, 0.5], [0, 0], 2.0) == close(0.5 / 1.5)
    found = certify_quickly(model([(-1, 1), (-1, 1)], []), np.array([-1.0, 0.0]), 1.0)
    assert (found.policy.tolist(), found.bound < 1e-12) == ([0, 2], True)


def test_the_quick_bound_of_a_discounted_loop_is_its_error():
    loop = model([(1, 0), (0.5, 0)], gamma=0.75)
    for v in 3.0, 4.5:
        for goal in 0.0, 9.0:
            assert certify_quickly(loop, np.array([v]), goal).bound == close(abs(v - 4))
    worse = certify_quickly(loop, np.array([4.0]), 9.0, policy_of(1))
    assert (worse.policy.tolist(), worse.bound) == ([1], close(2))
    assert certify_quickly(loop, np.array([4.0]), 0.0, policy_of(1)).bound == close(2)


def test_the_quick_bound_of_exact_values_is_their_rounding():
    # State 0 has |r| = 3, steps of 2 on half its outcomes, and leaks 1 - γ/2 of its value.
    chain = model([(-3, {1: 0.5, END: 0.5})], [(-3, 1)], gamma=0.5)
    bound = certify_quickly(chain, np.array([-4.5, -6.0]), 1.0).bound
    first, second = unit(2) * (3 + 0.5 * 0.75 + 0.75 * 4.5) / 0.75, unit(1) * (3 + 3) / 0.5
    assert bound == close(max(first, second))
    assert first > second


def test_the_quick_bound_counts_the_steps_that_cost():
    walk = model([(-1, 1), (-1, 0)], [(-1, 2)], [(-1, END)])
    found = certify_quickly(walk, np.array([-3.0, -2.0, -1.0]) * 1.001, 1.0)
    assert found.policy.tolist() == [0, 2, 4]
    assert 0.003 <= found.bound < 0.006
    assert certify_quickly(walk, np.zeros(3), 1.0).bound == math.inf
    assert certify_quickly(model([(0, END)]), np.zeros(1), 1.0).bound < 1e-300


@pytest.mark.parametrize("value", [math.inf, -math.inf, math.nan])
def test_values_that_are_not_finite_have_no_bound(value):
    chain, v = model([(1, END)], [(1, END)], gamma=0.5), np.array([1, value])
    for found in certify_quickly(chain, v, 1.0), certify(chain, Values.of(v), policy_of(0, 1), 1.0):
        assert (found.v is v, len(found.policy), found.bound) == (True, 2, math.inf)


def test_values_near_overflow_have_a_bound_unless_their_differences_overflow():
    loop = model([(2.0**996, 0)], gamma=1 - 2.0**-27)
    assert certify_quickly(loop, np.array([2.0**1023]), math.inf).bound < 1e-13 * 2.0**1023
    apart, values = model([(0, 1)], [(0, 0)], gamma=0.5), Values.of(np.array([1e308, -1e308]))
    assert certify(apart, values, policy_of(0, 1), 1.0).bound == math.inf


def test_the_general_bound_adds_residuals_along_the_worst_path():
    chain, policy = model([(0, 1), (-9, END)], [(0, 2)], [(5, END)]), policy_of(0, 2, 4)

    def bound(*v, goal=0.0):
        return certify(chain, Values.of(np.array(v, float)), policy, goal).bound

    assert bound(2, 3, 4) == close(3)
    assert bound(8, 7, 6) == close(3)
    # The residuals are 1, -2 and 1. Their sizes add up to 4, but no state is out by more than 1.
    assert bound(5, 6, 4, goal=4.5) == close(4)
    assert bound(5, 6, 4, goal=1.5) == close(1)
    assert bound(5, 5, 5) == close(5 * ULP / 2)


def test_the_general_bound_stops_at_the_first_that_will_do():
    chain, policy = model([(0, 1)], [(4, END)], gamma=0.75), policy_of(0, 1)
    values = Values.of(np.array([2.0, 4.0]))
    assert certify(chain, values, policy, 4.5).bound == close(1 / (1 - 0.75))
    assert certify(chain, values, policy, 3.5).bound == close(1)


def test_the_general_bound_leaves_room_in_the_goal_for_its_own_rounding():
    def bound(prize, goal):
        values = Values.of(np.array([0.75 * prize - 1, prize]))
        chain = model([(0, 1)], [(prize, END)], gamma=0.75)
        return certify(chain, values, policy_of(0, 1), goal).bound

    assert 4 < bound(4.0, 5) < 4 + 1e-9
    assert bound(4.0, 4 + 1e-12) == close(1)
    assert bound(2.0**52, 4.25) == close(1 + 0.5)


def test_the_general_bound_doubts_the_choices_that_the_policy_leaves_too():
    bet = [(0.5, 0, 1, True), (0.5, 0, -1, True)]
    mdp = rl.MDP.from_table({0: {0: [(1, 0, 0, True)], 1: bet}}, gamma=0.5)
    found = certify(choices_of(mdp, rounded=True), Values.of(np.zeros(1)), policy_of(0), 1.0)
    assert found.bound == close(unit(2) / 0.5)


@pytest.mark.parametrize(
    ("error", "least", "most"), [(0.001, 1, 1.01), (math.nan, math.inf, math.inf)]
)
def test_the_most_that_can_be_collected_does_not_trust_policy_iteration(
    error, least, most, monkeypatch
):
    def sloppy(choices, policy):
        return Values.of(choices.rewards - error), policy, 1, None

    monkeypatch.setattr(certificate, "improve", sloppy)
    assert least <= certificate._most(model([(0, END)]), np.ones(1), policy_of(0)) <= most


def test_the_most_that_can_be_collected_is_never_understated():
    chain = model([(0, 1), (0, END)], [(0, {1: 0.75, END: 0.25})])

    def most(*rewards):
        return certificate._most(chain, np.array([*rewards, -np.inf]), policy_of(1, 2))

    assert 9 < most(1, 3, 2) < 9 + 1e-11
    assert 0 < most(0, 0, 0) < 1e-300
    assert most(-1, -3, -2) == 0
    gaining = model([(0, 0), (0, END)])
    assert certificate._most(gaining, np.array([1.0, 0.0]), policy_of(1)) == math.inf


def test_no_value_exceeds_what_an_action_pays_for_its_chance_of_ending():
    assert certificate._ceiling(model([(1, {0: 0.75, END: 0.25}), (3, END), (0, 0)])) == close(4)
    assert certificate._ceiling(model([(0.125, 0), (-9, END)], gamma=0.5)) == close(0.25)
    assert certificate._ceiling(model([(-1, END), (0, 0)])) == 0
    assert certificate._ceiling(model([(1, 0), (0, END)])) == math.inf


def test_a_path_ends_at_a_state_that_is_at_the_ceiling():
    chain, policy = model([(0, 1)], [(0, 2)], [(1, END)]), policy_of(0, 1, 2)
    v, rewards = np.array([0.5, 0.875, 0.5]), np.array([1.0, 0.5, 2.0])
    assert certificate._most_under_ceiling(chain, v, rewards, policy, 0.2) == close(3.5)
    assert certificate._most_under_ceiling(chain, v, rewards, policy, 0.3) == close(2 + 0.125)


def test_a_value_within_rounding_of_the_ceiling_is_at_it():
    chain, prize = model([(0, 1)], [(2.0**40, END)]), 2.0**40
    v, rewards = np.full(2, prize), np.array([3.0, 2.0])
    most = certificate._most_under_ceiling(chain, v, rewards, policy_of(0, 1), 0.0)
    assert 3 + (certificate._ceiling(chain) - prize) < most < 3.1


def test_each_step_of_a_horizon_adds_its_rounding_to_the_discounted_error():
    # The values are 0, 4 and 6 before the three steps, whose sums have sizes 4, 6 and 7.
    solution = rl.solve(problem([(-4, 0)], gamma=0.5), horizon=3)
    assert solution.error_bound == close(unit(1) * (7 + 6 / 2 + 4 / 4))
    assert solution.error_bound > unit(1) * 11


@pytest.mark.parametrize(
    ("reward", "goal"), [(0, 1e-6), (5, 1e-6), (0.1, 1e-6), (0.01, 1e-7), (-0.01, 1e-7)]
)
def test_the_default_tolerance_shrinks_with_rewards_under_a_tenth(reward, goal):
    mdp = problem([(reward, END), (reward / 7, END)])
    assert answers.goal_for(mdp, None) == close(goal)
    assert answers.goal_for(mdp, 0.5) == 0.5


def test_a_refusal_names_the_largest_value_that_is_not_a_dead_end():
    mdp, v = problem([], [], [(0, END)]), np.array([-np.inf, 0.25, -0.5])
    answers.require_bound(mdp, v, 0.25, 0.25)
    with pytest.raises(ValueError, match=r"state 2 is worth about -0.5: .* found is 0.25$"):
        answers.require_bound(mdp, v, 0.25, 0.125)
    with pytest.raises(ValueError, match=r"cannot certify any bound .* from reward$"):
        answers.require_bound(mdp, v, math.inf, None)


def test_halves_are_veltkamps_for_which_the_proof_holds():
    for x in 1 + np.random.default_rng(0).integers(2**26, size=300) * 2.0**-26:  # Half are ties.
        spread = 134217729 * x
        assert halves(x)[0] == spread - (spread - x)
    for half in halves(float.fromhex("0x1.0000002dd48fdp+0")):  # 2²⁷ - 1 would split it badly.
        assert (math.frexp(half)[0] * 2**26).is_integer()


def test_a_choice_that_surely_gains_nothing_sets_no_ceiling(monkeypatch):
    monkeypatch.setattr(certificate, "residuals", lambda *_: (np.zeros(1), np.zeros(1)))
    assert certificate._ceiling(model([(-1, 0)])) == 0
