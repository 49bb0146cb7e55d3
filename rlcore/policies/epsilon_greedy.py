"""ε-greedy action selection (Sutton and Barto, section 2.2)."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from rlcore.arrays import Row
from rlcore.checks import setting
from rlcore.jit import kernel
from rlcore.policies.base import Policy, choose, distribution, expectation, probability
from rlcore.policies.rows import LOWEST, argmax, count_from, entry, maximum, nth_from, width
from rlcore.random.draws import Bits, below, fold_in, happens
from rlcore.schedules import Progress, Rate, as_rate, compile_rate, rate


class Exploring(NamedTuple):
    epsilon: Any


@attrs.frozen
class EpsilonGreedy(Policy):
    """With chance ε any legal action, and otherwise a best one. Ties share their chance equally."""

    epsilon: Rate = setting(as_rate, default=0.1)

    def compile(self) -> Exploring:
        return Exploring(compile_rate(self.epsilon))


@attrs.frozen
class Greedy(Policy):
    """Always a best action. Ties share their chance equally."""

    def compile(self) -> Exploring:
        return Exploring(0.0)


@choose.register(Exploring)
def _choose(policy: Exploring, row: Any, progress: Progress, key: Bits) -> int:
    if happens(key, rate(policy.epsilon, progress)):
        return _any_legal(row, key)
    return _any_best(row, key)


@kernel
def _any_legal(row: Any, key: Bits) -> int:
    action = below(key, width(row))
    if entry(row, action) >= LOWEST:
        return action
    return nth_from(row, LOWEST, below(fold_in(key, 0), count_from(row, LOWEST)))


@kernel
def _any_best(row: Any, key: Bits) -> int:
    """Each further tie takes over with a chance of 1 in the number of ties so far.

    The branches are on purpose: the processor guesses the action and runs ahead to the next step.
    """
    best, action, ties = entry(row, 0), 0, 1
    for a in range(1, width(row)):
        value = entry(row, a)
        if value >= best:
            if value > best:
                best, action, ties = value, a, 1
            else:
                ties += 1
                if below(fold_in(key, a), ties) == 0:
                    action = a
    return action


@expectation.register(Exploring)
def _expectation(policy: Exploring, chooser: Row, judge: Row, progress: Progress) -> float:
    epsilon = rate(policy.epsilon, progress)
    best = maximum(chooser)
    greedy = entry(judge, argmax(chooser))
    if count_from(chooser, best) > 1:  # Offsets from one of them keep a mean of equals exact.
        greedy += _mean_offset(chooser, best, judge, greedy)
    return (1.0 - epsilon) * greedy + epsilon * _mean_offset(chooser, LOWEST, judge, 0.0)


@kernel
def _mean_offset(chooser: Row, floor: float, judge: Row, origin: float) -> float:
    """The mean of judge[a] - origin, over the actions that `chooser` puts at `floor` or above."""
    total, count = 0.0, 0.0
    for a in range(len(chooser)):
        if chooser[a] >= floor:
            total, count = total + (judge[a] - origin), count + 1.0
    return total / count


class _Shares(NamedTuple):
    best: float
    of_greed: float
    of_exploration: float


@distribution.register(Exploring)
def _distribution(policy: Exploring, row: Any, progress: Progress) -> _Shares:
    epsilon, best = rate(policy.epsilon, progress), maximum(row)
    return _Shares(best, (1.0 - epsilon) / count_from(row, best), epsilon / count_from(row, LOWEST))


@probability.register(_Shares)
def _probability(shares: _Shares, value: float) -> float:
    if value < LOWEST:
        return 0.0
    return shares.of_exploration + (shares.of_greed if value == shares.best else 0.0)
