"""`solve` picks its own method, and `evaluate_policy` solves the chain that a policy makes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from rlcore.arrays import Floats
from rlcore.mdp import Problem, fixed_mdp
from rlcore.planning.answers import answer, goal_for, quietly
from rlcore.planning.certificate import certify, certify_quickly
from rlcore.planning.extrapolation import extrapolated_estimates
from rlcore.planning.gauss_seidel import ordered_estimates
from rlcore.planning.given_policy import chain_of, checked_policy
from rlcore.planning.horizon import backward_induction
from rlcore.planning.howard import improve
from rlcore.planning.one_step import action_values
from rlcore.planning.reduction import Reduction, reduce
from rlcore.planning.routes import full_route, made_to_end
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
    goal = goal_for(mdp, tolerance)
    if horizon is not None:
        return backward_induction(mdp, horizon, tolerance)
    task = reduce(mdp)
    model, last = task.model, math.inf
    for v, sweeps in _estimates(task, goal):
        found = certify_quickly(model, v, goal)
        if found.bound <= goal:
            return answer(task, found, sweeps, tolerance)
        if not found.bound < last / 2:
            break
        last = found.bound
    values, policy, rounds, _ = improve(model, made_to_end(model, found.policy))
    return answer(task, certify(model, values, policy, goal), sweeps + rounds, tolerance)


def _estimates(task: Reduction, goal: float) -> Iterator[tuple[Floats, int]]:
    model = task.model
    if model.gamma < 1 and not model.terminated.any():
        yield from extrapolated_estimates(model, goal)
    yield from ordered_estimates(model, task.route or full_route(model), goal)


def evaluate_policy(problem: Problem, policy: Any) -> Solution:
    """The values v_π and q_π of (S,) actions or (S, A) probabilities, with that same policy."""
    mdp = fixed_mdp(problem)
    policy, chances = checked_policy(mdp, policy)
    chain = solve(chain_of(mdp, chances))
    q = action_values(mdp, chain.v)
    return Solution(chain.v, q, policy, chain.error_bound, chain.iterations, mdp.start)
