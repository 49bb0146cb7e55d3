"""Policy iteration and value iteration, as in Sutton and Barto, sections 4.3 and 4.4."""

from __future__ import annotations

import math

import numpy as np

from rlcore import checks
from rlcore.mdp import MDP, Problem, fixed_mdp
from rlcore.planning.answers import (
    actions,
    answer,
    checked_tolerance,
    goal_for,
    q_table,
    quietly,
    require_bound,
)
from rlcore.planning.certificate import certify
from rlcore.planning.choices import choices_of
from rlcore.planning.howard import brisk_policy, improve
from rlcore.planning.precise import Values
from rlcore.planning.quick_certificate import certify_quickly
from rlcore.planning.reduction import all_steps_cost, reduce
from rlcore.planning.residuals import rounding
from rlcore.planning.routes import full_route, heading
from rlcore.planning.solution import Solution
from rlcore.planning.sweeps import HINT, Sweeps


@quietly
def policy_iteration(problem: Problem) -> Solution:
    """Evaluate a policy exactly, make it greedy, and repeat until it is stable (Howard, 1960).

    The first policy heads for the nearest ending, and an action is replaced only by a clearly
    better one. Past 100 rounds, which only long chains need, each looks further than one step.
    """
    task = reduce(fixed_mdp(problem))
    model = task.model
    first = heading(model, task.route or full_route(model, model.ends), model.legal)
    values, policy, rounds, _ = improve(model, first, plain_rounds=100)
    return answer(task, certify(model, values, policy, goal_for(task.mdp, None)), rounds, None)


@quietly
def value_iteration(
    problem: Problem, *, tolerance: float | None = None, sweeps: int | None = None
) -> Solution:
    """Repeat v(s) ← max_a r(s,a) + γ Σ p(s′|s,a) v(s′) from zeros, until `v` is certified.

    At γ = 1, free loops are first merged and dead ends cut off, since sweeps settle on neither.
    If the sweeps close in too slowly, this raises: use `solve`.

    With `sweeps`, exactly that many are made on the problem as it stands. `q` and `policy` are
    those of the last sweep, and the bound may be inf.
    """
    mdp, tolerance = fixed_mdp(problem), checked_tolerance(tolerance)
    if sweeps is not None:
        return _after_sweeps(mdp, checks.integer("sweeps", sweeps), tolerance)
    task = reduce(mdp)
    model, run, goal = task.model, Sweeps(task.model), goal_for(mdp, tolerance)
    threshold = goal * (1 - model.gamma or 1)
    while True:
        stalled = not run.settle(threshold)
        found = certify_quickly(model, run.v, goal)
        if found.bound > goal and (stalled or found.bound == math.inf):
            found = certify(model, Values.of(run.v), brisk_policy(model, run.v), goal)
        size = abs(run.v).max() + abs(model.stakes).max()
        if stalled and found.bound > max(goal, rounding(model.widest) * size * run.count):
            raise ValueError(
                f"the sweeps have stalled, perhaps {found.bound:.3g} from the answer: the values "
                f"overflow, or some rewards are too small to change them in float64{HINT}"
            )
        if found.bound <= goal or stalled:
            return answer(task, found, run.count, tolerance, HINT)
        threshold = run.change * max(goal / found.bound / 2, 1e-6)


def _after_sweeps(mdp: MDP, sweeps: int, tolerance: float | None) -> Solution:
    model = choices_of(mdp)
    run, bound = Sweeps(model), math.inf
    run.advance(sweeps, 0.0)
    if not np.isfinite(run.v).all():
        require_bound(mdp, run.v, bound, None)
    if model.gamma < 1 or all_steps_cost(model):
        bound = certify_quickly(model, run.v, 0.0, run.policy).bound
    if tolerance is not None and bound > tolerance:
        raise ValueError(f"{sweeps:,} sweeps certify {bound:.3g}, not a tolerance of {tolerance:g}")
    q = q_table(mdp, model, run.before if sweeps else None)
    return Solution(run.v, q, actions(mdp, run.policy), bound, sweeps, mdp.start)
