"""Howard's policy iteration, made safe against ties and rounding."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.planning.choices import Choices
from rlcore.planning.gauss_seidel import look_ahead
from rlcore.planning.linear import policy_values
from rlcore.planning.residuals import Values, residuals
from rlcore.planning.routes import stranded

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


def _clear_gains(model: Choices, values: Values, policy: Ints) -> Floats:
    """What each choice gains over the policy's own, less what rounding could account for."""
    gains, errors = residuals(model, values)
    doubt = abs(gains[policy]) + errors[policy] + 1e-30 * abs(values.high).max()
    gains -= errors + doubt.repeat(np.diff(model.firsts))
    gains[policy] = 0.0
    return gains
