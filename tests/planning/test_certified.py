"""Law 5, against brute force in exact fractions."""

import math
import os
import subprocess
import sys
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import rlcore as rl
from tests.planning import brute_force
from tests.planning.brute_force import SPLITS, NoValueError, assert_certified, awkward_mdp

PLANNERS = rl.solve, rl.policy_iteration, rl.value_iteration
RARE = (*SPLITS, [1e-9, 1 - 1e-9], [1e-12, 0.5, 0.5])


def check(mdp, planners):
    """The solutions, which are none if the problem has no value and each planner says so."""
    try:
        truth = brute_force.optimal_values(mdp)
    except NoValueError:
        for planner in planners:
            with pytest.raises(ValueError, match=r"state \d is on a loop"):
                planner(mdp)
        return []
    solutions = [planner(mdp) for planner in planners]
    for solution in solutions:
        assert_certified(mdp, solution, truth)
    return solutions


@pytest.mark.parametrize(("gamma", "count"), [(0, 50), (0.5, 100), (0.999, 150), (1, 700)])
def test_values_are_within_the_bound_and_the_policy_earns_them(gamma, count):
    for seed in range(count):
        mdp = awkward_mdp(seed, gamma)
        for solution in check(mdp, PLANNERS):
            assert solution.error_bound <= 1e-6
            assert np.array_equal(solution.q, rl.action_values(mdp, solution.v))
            assert np.array_equal(solution.policy == -1, mdp.terminal)


@pytest.mark.parametrize("gamma", [1 - 1e-9, 1 - 1e-13, 1])
def test_long_horizons_are_certified_to_nearly_every_digit(gamma):
    for seed in range(150):
        for solution in check(awkward_mdp(seed, gamma, splits=RARE), PLANNERS[:2]):
            largest = abs(solution.v[np.isfinite(solution.v)]).max(initial=0)
            assert solution.error_bound <= max(1e-6, 1e-11 * largest)


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("scale", [1e-200, 1e12, 1e299])
def test_the_bound_keeps_to_the_scale_of_the_rewards(gamma, scale):
    for seed in *range(50), 22513:  # In the last, large rewards make small values.
        for solution in check(awkward_mdp(seed, gamma, scale), PLANNERS):
            assert solution.error_bound <= 1e-4 * scale


@pytest.mark.parametrize("planner", [rl.solve, rl.value_iteration])
@pytest.mark.parametrize("tolerance", [10.0, 0.01, 1e-13])
@pytest.mark.parametrize("gamma", [0.9, 1])
def test_a_tolerance_is_met(planner, tolerance, gamma):
    for seed in range(50):
        solutions = check(awkward_mdp(seed, gamma), [lambda m: planner(m, tolerance=tolerance)])
        assert all(solution.error_bound <= tolerance for solution in solutions)


@pytest.mark.parametrize("gamma", [0, 0.9, 1 - 1e-9, 1])
def test_policies_are_evaluated_within_the_bound(gamma):
    for seed in range(100):
        mdp, draw = awkward_mdp(seed, gamma), np.random.default_rng(seed)
        weights = draw.integers(1, 4, mdp.legal.shape) * mdp.legal
        for policy in weights.argmax(1), weights / np.maximum(weights.sum(1, keepdims=True), 1):
            try:
                truth = brute_force.policy_values(mdp, policy)
            except NoValueError:
                with pytest.raises(ValueError, match="is on a loop"):
                    rl.evaluate_policy(mdp, policy)
            else:
                brute_force.assert_within(rl.evaluate_policy(mdp, policy), truth)


@pytest.mark.parametrize("gamma", [0.5, 1])
def test_a_bound_after_few_sweeps_is_true_or_infinite(gamma):
    bounded = 0
    for seed in range(300):
        mdp = awkward_mdp(seed, gamma)
        solution = rl.value_iteration(mdp, sweeps=1 + seed % 7)
        assert np.array_equal(solution.v, solution.q.max(axis=1))
        if solution.error_bound < math.inf:
            assert_certified(mdp, solution)
            bounded += 1
    assert bounded >= 20


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_a_horizon_is_solved_within_the_bound(gamma):
    for seed in range(60):
        mdp, horizon = awkward_mdp(seed, gamma), seed % 6
        solution = rl.solve(mdp, horizon=horizon)
        assert solution.policy.shape == (horizon, mdp.n_states)
        for policy in None, solution.policy:
            brute_force.assert_within(solution, values_to_go(mdp, horizon, policy))


def values_to_go(mdp, horizon, policy):
    """By recursion on the steps made, under the policy or else the best actions."""

    @cache
    def value(s, made):
        if made == horizon or mdp.terminal[s]:
            return 0
        options = np.flatnonzero(mdp.legal[s]) if policy is None else [policy[made, s]]
        rows = [brute_force.exact_row(mdp, s, {a: 1}) for a in options]
        return max(
            reward + Fraction(mdp.gamma) * sum(p * value(t, made + 1) for t, p in moves.items())
            for reward, moves, _ in rows
        )

    return [value(s, 0) for s in range(mdp.n_states)]


def test_planners_are_certified_without_the_compiler():
    script = """
from tests.planning.test_certified import PLANNERS, awkward_mdp, check
for seed in range(40):
    check(awkward_mdp(seed, 1 if seed % 4 else 0.5), PLANNERS)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-W", "error", "-c", script], env=environment, check=True)
