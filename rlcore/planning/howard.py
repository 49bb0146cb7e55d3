"""Howard's policy iteration, made safe against ties and rounding."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Bools, Floats, Ints
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.backup import choice_values
from rlcore.planning.choices import Choices
from rlcore.planning.gauss_seidel import look_ahead
from rlcore.planning.linear import policy_values
from rlcore.planning.precise import Values
from rlcore.planning.residuals import residuals
from rlcore.planning.routes import UNREACHED, heading, route_from, route_to, stranded

SETBACKS = 3  # In exact arithmetic values only rise, so rounds where they do not are chasing noise.
CREEPING = 12  # Rounds of looking ahead, after which a frontier seems to be creeping along.


class Improved(NamedTuple):
    values: Values
    policy: Ints  # It is sure to end, or is discounted.
    rounds: int
    endless: Ints | None  # A policy that looked better and never ends, if one stopped the search.


def improve(
    model: Choices, policy: Ints, *, plain_rounds: int = 0, until_endless: bool = False
) -> Improved:
    """Evaluate and improve a policy that is sure to end, until no choice is clearly better.

    A plain round looks one step ahead, and so may need as many rounds as a chain has states. The
    others carry each gain back through the model.
    """
    values = policy_values(model, policy, Values.of(np.zeros(model.n_states)))
    rounds, setbacks, reach = 1, 0, 64
    while setbacks < SETBACKS:
        gains = _clear_gains(model, values, policy)
        if not gains.max() > 0:
            break
        better = _switch(model, gains, policy, far=rounds > plain_rounds)
        if until_endless and stranded(model, better).any():
            return Improved(values, policy, rounds, better)
        better = _sure_to_end(model, better, policy)
        new = policy_values(model, better, values)
        if rounds > plain_rounds + CREEPING:
            better, new, reach = _leap(model, better, new, better != policy, reach)
        setbacks += not new.minus(values).sum() > 0
        values, policy, rounds = new, better, rounds + 1
    return Improved(values, policy, rounds, None)


def _switch(model: Choices, gains: Floats, policy: Ints, *, far: bool) -> Ints:
    """A better policy, from one step of these gains or from many."""
    if not far:
        greedy = model.best(gains)
        return np.where(gains[greedy] > 0, greedy, policy)
    # Without a fee for switching, rounding in the sum of large gains can hide a loop's small cost.
    fees = 1e-9 * gains.max() * ~model.marks(policy)
    return look_ahead(model.paying(gains - fees), policy)


def _leap(
    model: Choices, policy: Ints, values: Values, frontier: Bools, reach: int
) -> tuple[Ints, Values, int]:
    """Lead the poorer states within reach to the frontier too, wherever that proves better.

    Along a random walk, a gain fades within a few states. A reach that doubles soon crosses it.
    """
    legal, roots = model.legal, np.flatnonzero(frontier)
    route = route_from(model, legal, roots, len(roots))
    poorer = values.high <= values.high[roots].max(initial=-np.inf)
    led = poorer & ~frontier & (route.depths <= reach)
    bold = _sure_to_end(model, np.where(led, heading(model, route, legal), policy), policy)
    gains = policy_values(model, bold, values).minus(values)
    wins = (gains > EPSILON * abs(values.high).max()) & (bold != policy)
    if not wins.any():
        return policy, values, reach // 4 + 1
    policy = _sure_to_end(model, np.where(wins, bold, policy), policy)
    return policy, policy_values(model, policy, values), min(2 * reach, model.n_states)


def _sure_to_end(model: Choices, proposal: Ints, policy: Ints) -> Ints:
    """The proposal, but the old policy wherever that would never end."""
    return np.where(stranded(model, proposal), policy, proposal)


def brisk_policy(model: Choices, v: Floats) -> Ints:
    """A greedy policy that breaks ties towards the best ending in reach.

    At γ = 1, a state whose greedy choices cannot end takes others, so that it is sure to.
    """
    legal, ends, owners = model.legal, model.ends, model.owners
    q = np.where(legal, np.nan_to_num(choice_values(model, v)), -np.inf)
    greedy = model.best(q)
    tied = legal & (q >= (q[greedy] - 64 * EPSILON * abs(q[greedy]))[owners])
    exits = np.flatnonzero(tied & ends)
    best_first = owners[exits[np.argsort(-q[exits], kind="stable")]].astype(np.int64)
    route = route_from(model, tied, best_first, 0)
    lost = route.depths == UNREACHED
    if model.gamma == 1 and lost.any():
        greedy = heading(model, route_to(model, ends, legal), legal)
    return np.where(lost, greedy, heading(model, route, tied))


def _clear_gains(model: Choices, values: Values, policy: Ints) -> Floats:
    """What each choice gains over the policy's own, less what rounding could account for."""
    gains, errors = residuals(model, values)
    doubt = abs(gains[policy]) + errors[policy] + 1e-24 * abs(values.high).max()
    gains -= errors + doubt.repeat(np.diff(model.firsts))
    gains[policy] = 0.0
    return gains
