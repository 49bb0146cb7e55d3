"""Policy iteration and value iteration, as in Sutton and Barto, sections 4.3 and 4.4."""

from __future__ import annotations

import math

import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled
from rlcore.mdp import MDP, Problem, fixed_mdp
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.answers import (
    actions,
    answer,
    checked_tolerance,
    goal_for,
    q_table,
    quietly,
    require_bound,
)
from rlcore.planning.backup import CHUNK, sweep
from rlcore.planning.certificate import certify
from rlcore.planning.choices import Choices, choices_of
from rlcore.planning.howard import brisk_policy, improve
from rlcore.planning.precise import Values
from rlcore.planning.quick_certificate import certify_quickly
from rlcore.planning.reduction import all_steps_cost, reduce
from rlcore.planning.routes import full_route, heading
from rlcore.planning.solution import Solution

HINT = "; rl.solve does not depend on sweeps alone"
FREE_WORK = 2**28  # Outcomes that value iteration may visit before its pace is judged.
MOST_WORK = 2**33  # Past this and MOST_SWEEPS, it would take too long.
MOST_SWEEPS = 10**5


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
    model, run, goal = task.model, _Sweeps(task.model), goal_for(mdp, tolerance)
    threshold = goal * (1 - model.gamma or 1)
    while True:
        stalled = not run.settle(threshold)
        found = certify_quickly(model, run.v, goal)
        if found.bound > goal and (stalled or found.bound == math.inf):
            found = certify(model, Values.of(run.v), brisk_policy(model, run.v), goal)
        if found.bound <= goal or stalled:
            return answer(task, found, run.count, tolerance, HINT)
        threshold = run.change * max(goal / found.bound / 2, 1e-6)


def _after_sweeps(mdp: MDP, sweeps: int, tolerance: float | None) -> Solution:
    model = choices_of(mdp)
    run, bound = _Sweeps(model), math.inf
    run.advance(sweeps, 0.0)
    if not np.isfinite(run.v).all():
        require_bound(mdp, run.v, bound, None)
    if model.gamma < 1 or all_steps_cost(model):
        bound = certify_quickly(model, run.v, 0.0, run.policy).bound
    if tolerance is not None and bound > tolerance:
        raise ValueError(f"{sweeps:,} sweeps certify {bound:.3g}, not a tolerance of {tolerance:g}")
    q = q_table(mdp, model, run.before if sweeps else None)
    return Solution(run.v, q, actions(mdp, run.policy), bound, sweeps, mdp.start)


class _Sweeps:
    """Synchronous sweeps from zeros."""

    def __init__(self, model: Choices) -> None:
        self.model, self.count, self.change = model, 0, math.inf
        self.v, self.before = np.zeros(model.n_states), np.zeros(model.n_states)
        self.policy = model.best(model.legal.astype(np.float64))

    def advance(self, limit: int, threshold: float) -> None:
        """Sweep until the count reaches the limit, or no value changes by more than this."""
        while self.count < limit and self.change > threshold:
            most = min(limit - self.count, CHUNK // self.model.size + 1)
            made, self.change = _repeat(
                self.model, self.v, self.before, self.policy, most, threshold
            )
            self.count += made

    def settle(self, threshold: float) -> bool:
        """Sweep down to the threshold. False means that rounding leaves nothing more to gain."""
        while self.change > threshold:
            count, change = self.count, self.change
            self.advance(2 * count + 16, threshold)
            noise = EPSILON * abs(self.v).max() * min(self.count, 1e6)
            if not noise < math.inf or change <= self.change <= noise:
                return False
            if self.change > threshold:
                self._judge_pace(math.log(change / self.change) / (self.count - count), threshold)
        return self.change > 0

    def _judge_pace(self, pace: float, threshold: float) -> None:
        """Raise if changes that shrink at this rate would take too long to reach the threshold."""
        size = self.model.size
        if self.count * size < FREE_WORK:
            return
        floor = max(threshold, EPSILON * abs(self.v).max())
        if math.log(self.change / floor) <= pace * max(MOST_SWEEPS, MOST_WORK / size):
            return
        # Changes need not shrink at all until news of the endings has reached every state.
        if self.count > 8 * full_route(self.model, self.model.ends).depths.max() + 100:
            raise ValueError(
                f"after {self.count:,} sweeps, values still change by {self.change:.3g} and are "
                f"settling too slowly to be certified{HINT}"
            )


@compiled()
def _repeat(
    model: Choices, v: Floats, before: Floats, policy: Ints, most: int, threshold: float
) -> tuple[int, float]:
    made, change = 0, math.inf
    while made < most and change > threshold:
        for s in range(len(v)):
            before[s] = v[s]
        least, greatest = sweep(model, before, v, policy, True, 0, len(v))
        made, change = made + 1, max(-least, greatest)
    return made, change
