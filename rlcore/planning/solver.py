"""`solve` picks its own method, and `evaluate_policy` solves the chain that a policy makes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from rlcore.arrays import Floats
from rlcore.mdp import Problem, fixed_mdp
from rlcore.planning.answers import answer, checked_tolerance, goal_for, quietly
from rlcore.planning.certificate import certify
from rlcore.planning.extrapolation import extrapolated_estimates
from rlcore.planning.gauss_seidel import ordered_estimates
from rlcore.planning.given_policy import chain_of, checked_policy
from rlcore.planning.horizon import backward_induction
from rlcore.planning.howard import brisk_policy, improve
from rlcore.planning.one_step import action_values
from rlcore.planning.quick_certificate import Certified, certify_quickly
from rlcore.planning.reduction import Reduction, reduce
from rlcore.planning.routes import full_route
from rlcore.planning.solution import Solution


@quietly
def solve(
    problem: Problem, *, tolerance: float | None = None, horizon: int | None = None
) -> Solution:
    """The optimal values and a policy that earns them, by the fastest certified method.

    The bound is within `tolerance`, or this raises. With none given it is within 1e-6, or else the
    least that float64 can certify. With `horizon`, `v` and `q` are for that many steps to go, and
    `policy` is (horizon, S) with the first move in row 0.
    """
    mdp = fixed_mdp(problem)
    if horizon is not None:
        return backward_induction(mdp, horizon, checked_tolerance(tolerance))
    return _solve(reduce(mdp), checked_tolerance(tolerance))


def _solve(task: Reduction, tolerance: float | None) -> Solution:
    """Sweep while that pays, and finish with exact evaluations if it does not."""
    model, goal = task.model, goal_for(task.mdp, tolerance)
    found, rounds = _by_sweeps(task, goal)
    if found.bound > goal:
        values, policy, more, _ = improve(model, brisk_policy(model, found.v))
        found, rounds = certify_quickly(model, values.high, goal), rounds + more
        if found.bound > goal:
            found = min(found, certify(model, values, policy, goal), key=attrgetter("bound"))
    return answer(task, found, rounds, tolerance)


def _by_sweeps(task: Reduction, goal: float) -> tuple[Certified, int]:
    last = math.inf
    for v, rounds in _estimates(task, goal):
        found = certify_quickly(task.model, v, goal)
        if found.bound <= goal or (rounds > 1 and not found.bound < last / 2):
            break
        last = found.bound
    return found, rounds


def _estimates(task: Reduction, goal: float) -> Iterator[tuple[Floats, int]]:
    model = task.model
    if model.gamma < 1 and not model.terminated.any():
        yield from extrapolated_estimates(model, goal)
    yield from ordered_estimates(model, task.route or full_route(model, model.ends), goal)


@quietly
def evaluate_policy(problem: Problem, policy: Any) -> Solution:
    """The values v_π and q_π of (S,) actions or (S, A) probabilities, with that same policy."""
    mdp = fixed_mdp(problem)
    policy, chances = checked_policy(mdp, policy)
    mixed = bool(((chances > 0) & (chances < 1)).any())
    chain = _solve(reduce(chain_of(mdp, chances), rounded=mixed), None)
    q = action_values(mdp, chain.v)
    return Solution(chain.v, q, policy, chain.error_bound, chain.iterations, mdp.start)
