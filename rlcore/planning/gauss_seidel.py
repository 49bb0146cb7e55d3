"""Sweeps in place, from the endings outwards, so that one sweep carries news a long way."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.jit import compiled
from rlcore.planning.backup import sweep
from rlcore.planning.choices import Choices
from rlcore.planning.following import Chain, adopt, empty_chain, follow
from rlcore.planning.layout import arrange, restore
from rlcore.planning.routes import Route, full_route

FOLLOWS = 8  # Sweeps under the policy for each one that improves it.


def ordered_estimates(model: Choices, route: Route, goal: float) -> Iterator[tuple[Floats, int]]:
    """Ever closer values with the rounds so far, until an exact method would be quicker."""
    layout, n = arrange(model, route.order), model.n_states
    v, policy = np.full(n, _floor(model)), np.empty(n, np.uint32)
    _improve(layout, v, policy)
    if model.probabilities.min(initial=1.0) == 1:  # With no chance, one sweep is often enough.
        yield restore(v, route.order), 1
    chain, depth = empty_chain(layout), int(route.depths.max()) + 1
    threshold = goal * max(1 - model.gamma, 1 / (4 * depth))
    step = np.zeros(n)
    # Exact methods are quick on long thin models and on shallow ones.
    for rounds in range(2, 20 + min(depth, n // depth)):
        before = v.copy()
        _evaluate(layout, v, policy, chain)
        if _improve(layout, v, policy) <= threshold:
            yield restore(v, route.order), rounds
            threshold /= 32
        last, step = step, v - before
        if ratio := _steady_ratio(last, step):
            v += ratio / (1 - ratio) * step
    yield restore(v, route.order), rounds


def look_ahead(gains: Choices, policy: Ints) -> Ints:
    """Improve a policy whose own choices pay 0, by sweeping outwards from those that pay more."""
    order = full_route(gains, gains.rewards > 0).order
    layout, v, picks = arrange(gains, order), np.zeros(len(order)), np.empty_like(order)
    chain = empty_chain(layout)
    _improve(layout, v, picks)
    for _ in range(3):
        _evaluate(layout, v, picks, chain)
        _improve(layout, v, picks)
    better = restore(gains.firsts[order] + (picks - layout.firsts[:-1]), order)
    return np.where(restore(v, order) > 0, better, policy)


def _steady_ratio(last: Floats, step: Floats) -> float:
    """The ratio of two steps if they begin a geometric series, which can be summed, or else 0."""
    ratio = float(step.sum() / last.sum())
    steady = 0.2 < ratio < 1 and abs(step - ratio * last).max() < (1 - ratio) * abs(step).max() / 4
    return ratio if steady else 0.0


def _floor(model: Choices) -> float:
    """A start below the values, so that no choice looks good only for leading somewhere unswept."""
    worst = model.rewards.min(where=model.legal, initial=0.0)
    return max(float(worst) / max(1 - model.gamma, 1 / (16 * model.n_states)), -1e290)


@compiled()
def _improve(layout: Choices, v: Floats, policy: Ints) -> float:
    least, greatest = sweep(layout, v, v, policy, False, 0, len(v))
    return max(-least, greatest)


@compiled()
def _evaluate(layout: Choices, v: Floats, policy: Ints, chain: Chain) -> None:
    adopt(layout, policy, chain, 0, len(v))
    for _ in range(FOLLOWS):
        follow(chain, v, v, 0, len(v))
