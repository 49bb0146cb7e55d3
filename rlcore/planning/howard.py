"""Howard's policy iteration, made safe against ties and rounding."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.mdp.outcomes import EPSILON
from rlcore.planning.backup import choice_values
from rlcore.planning.choices import Choices
from rlcore.planning.gauss_seidel import look_ahead
from rlcore.planning.linear import policy_values
from rlcore.planning.precise import Values
from rlcore.planning.residuals import residuals
from rlcore.planning.routes import UNREACHED, heading, route_from, route_to, stranded

SETBACKS = 3  # In exact arithmetic values only rise, so rounds where they do not are chasing noise.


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
    rounds, setbacks = 1, 0
    while setbacks < SETBACKS:
        gains = _clear_gains(model, values, policy)
        if not gains.max() > 0:
            break
        if rounds <= plain_rounds:
            greedy = model.best(gains)
            better = np.where(gains[greedy] > 0, greedy, policy)
        else:
            better = look_ahead(model.paying(gains), policy)
        lost = stranded(model, better)
        if until_endless and lost.any():
            return Improved(values, policy, rounds, better)
        better = np.where(lost, policy, better)
        new = policy_values(model, better, values)
        setbacks += not ((new.high - values.high) + (new.low - values.low)).sum() > 0
        values, policy, rounds = new, better, rounds + 1
    return Improved(values, policy, rounds, None)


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
