"""Sweeps in place, from the endings outwards, so that one sweep carries news a long way."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from rlcore.arrays import Floats, Ints, read_only
from rlcore.jit import compiled, i64, u64
from rlcore.planning.backup import backup, sweep
from rlcore.planning.choices import Choices
from rlcore.planning.routes import Route, route_to


def ordered_estimates(model: Choices, route: Route, goal: float) -> Iterator[tuple[Floats, int]]:
    """Ever closer values with the sweeps so far, until an exact method would be quicker."""
    layout, n = _arrange(model, route.order), model.n_states
    depth = int(route.depths.max()) + 1
    v, policy = np.full(n, _floor(model)), np.empty(n, np.uint32)
    threshold = goal * max(1 - model.gamma, 1 / (4 * depth))
    for rounds in range(1, 20 + min(depth, 2 * math.isqrt(n)) // 4):
        if _round(layout, v, policy, 8, threshold) <= threshold:
            yield _restored(v, route.order), rounds
            threshold /= 32
    yield _restored(v, route.order), rounds


def look_ahead(gains: Choices, policy: Ints) -> Ints:
    """Improve a policy whose own choices pay 0, by sweeping outwards from those that pay more."""
    order = route_to(
        gains, gains.rewards > 0, gains.rewards > -np.inf, np.arange(len(policy))
    ).order
    layout, v, picks = _arrange(gains, order), np.zeros(len(order)), np.empty_like(order)
    for _ in range(4):
        _round(layout, v, picks, 4, 0.0)
    better = _restored(gains.firsts[order] + (picks - layout.firsts[:-1]), order)
    return np.where(_restored(v, order) > 0, better, policy)


def _floor(model: Choices) -> float:
    """A start below the values, so that no choice looks good only for leading somewhere unswept."""
    worst = model.rewards.min(where=model.rewards > -np.inf, initial=0.0)
    return max(float(worst) / max(1 - model.gamma, 1 / (16 * model.n_states)), -1e305)


def _restored(array: np.ndarray, order: Ints) -> np.ndarray:
    restored = np.empty_like(array)
    restored[order] = array
    return restored


def _arrange(model: Choices, order: Ints) -> Choices:
    """The model with its states in this order, and with discount and self-loops worked in."""
    arrays = [np.zeros(len(array), array.dtype) for array in model[:6]]
    layout = Choices._make((*arrays, arrays[-1], 1.0))
    _fill_layout(model, order, _restored(np.arange(len(order), dtype=np.uint32), order), layout)
    return Choices._make(map(read_only, layout))


@compiled()
def _fill_layout(model: Choices, order: Ints, places: Ints, layout: Choices) -> None:
    choices = outcomes = 0
    for place in range(len(order)):
        s = order[place]
        for choice in range(u64(model.firsts[s]), u64(model.firsts[s + 1])):
            first, end = u64(model.offsets[choice]), u64(model.offsets[choice + u64(1)])
            leaving, start = 1.0 if first == end else 0.0, outcomes
            for i in range(first, end):
                if model.terminated[i] or model.next_states[i] != s:
                    leaving += model.probabilities[i]
                    layout.next_states[outcomes] = places[model.next_states[i]]
                    layout.probabilities[outcomes] = model.probabilities[i]
                    outcomes += i64(not model.terminated[i])
            leaving = (1.0 - model.gamma) + model.gamma * leaving
            for j in range(start, outcomes):
                layout.probabilities[j] *= model.gamma / leaving
            reward = model.rewards[choice]
            if leaving > 0.0:
                layout.rewards[choices] = reward / leaving
            else:
                layout.rewards[choices] = math.inf if reward > 0.0 else -math.inf
            choices += 1
            layout.offsets[choices] = outcomes
        layout.firsts[place + 1] = choices


@compiled()
def _round(layout: Choices, v: Floats, policy: Ints, follows: int, threshold: float) -> float:
    least, greatest = sweep(layout, v, v, policy, 0, len(v))
    if max(-least, greatest) > threshold:
        for _ in range(follows):
            for s in range(len(v)):
                v[s] = backup(layout, u64(policy[s]), v)
    return max(-least, greatest)
