"""Check a function that gives ε-greedy probabilities."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import attrs
import numpy as np

from rlcore.arrays import Floats, Row, read_only
from rlcore.encoding import digest
from rlcore.policies import EpsilonGreedy, distribution, probability
from rlcore.schedules import Progress
from rlcore.testing.examples import (
    ROUNDING,
    Example,
    draw_values,
    show,
    simpler_arrays,
    simpler_numbers,
)
from rlcore.testing.search import Mistake, Reference, check

EPSILONS = (0.0, 0.01, 0.1, 0.2, 0.3, 0.5, 0.9, 1.0)


def check_policy(fn: Callable[[Row, float], Any]) -> None:
    """Raise a `Mismatch` unless `fn(row, epsilon)` gives each action's chance under ε-greedy.

    Tied actions must share their chance equally.

    >>> def epsilon_greedy(row, epsilon):
    ...     best = row == row.max()
    ...     return epsilon / len(row) + (1 - epsilon) * best / best.sum()
    >>> check_policy(epsilon_greedy)
    """
    __tracebackhide__ = True
    reference = Reference("EpsilonGreedy", _gives(chances), _arithmetic, lambda _: _mistakes())
    check(fn, reference, _examples())


@attrs.frozen
class PolicyExample(Example):
    row: Row = attrs.field(converter=read_only, eq=digest)
    epsilon: float

    @property
    def answer_shape(self) -> tuple[int, ...]:
        return self.row.shape

    def simpler(self) -> Iterator[PolicyExample]:
        if len(self.row) > 1:
            yield from (self.but(row=np.delete(self.row, a)) for a in range(len(self.row)))
        yield from (self.but(epsilon=x) for x in simpler_numbers(self.epsilon, (0, 0.5, 1)))
        yield from (self.but(row=row) for row in simpler_arrays(self.row))


@functools.cache
def _examples() -> list[PolicyExample]:
    random = Random(0)
    rows = [draw_values(random, random.choice([1, 2, 2, 3, 3, 4, 5, 6, 12])) for _ in range(600)]
    return [PolicyExample(row, random.choice(EPSILONS)) for row in rows]


def chances(row: Row, epsilon: float) -> Floats:
    """What rlcore's own policy gives."""
    shares = distribution(EpsilonGreedy(epsilon).compile(), row, Progress(0, 0))
    return np.array([probability(shares, value) for value in row])


def _arithmetic(example: PolicyExample) -> str:
    row, epsilon = example
    best, right = np.flatnonzero(row == row.max()), chances(row, epsilon)
    explored = f"{show(epsilon)}/{len(row)}"
    return (
        f"best actions = {best.tolist()}\n"
        f"each best action = {explored} + (1 - {show(epsilon)})/{len(best)} = {show(right.max())}\n"
        f"any other action = {explored} = {show(epsilon / len(row))}\n"
        f"probabilities = {show(right)}"
    )


def _gives(policy: Callable[[Row, float], Floats]) -> Callable[[PolicyExample, Floats], bool]:
    return lambda example, answer: bool((abs(policy(*example) - answer) <= ROUNDING).all())


def _mistakes() -> Iterator[Mistake[PolicyExample]]:
    for words, policy in MISTAKEN_POLICIES:
        yield Mistake(words, _gives(policy))


def _first(row: Row, epsilon: float) -> Floats:
    return chances(np.eye(len(row))[row.argmax()], epsilon)


def _each_in_full(row: Row, epsilon: float) -> Floats:
    return epsilon / len(row) + (1 - epsilon) * (row == row.max())


def _rescaled(row: Row, epsilon: float) -> Floats:
    return _each_in_full(row, epsilon) / _each_in_full(row, epsilon).sum()


def _others_only(row: Row, epsilon: float) -> Floats:
    best = row == row.max()
    if best.all():
        return chances(row, epsilon)
    return np.where(best, (1 - epsilon) / best.sum(), epsilon / (~best).sum())


def _others_only_if_any(row: Row, epsilon: float) -> Floats:
    return _others_only(row, epsilon) * (1 - epsilon if np.ptp(row) == 0 else 1)


def _no_share(row: Row, epsilon: float) -> Floats:
    return chances(row, epsilon) - epsilon / len(row) * (row == row.max())


_TWICE = "Ties are counted twice: each tied best action gets all of 1 - epsilon, not a share of it."
_OTHERS = "Exploration leaves out the best action. It should pick among all the actions."

#: Each is a mistake in Expected SARSA too, unless it leaves the expectation as it was.
MISTAKEN_POLICIES: list[tuple[str, Callable[[Row, float], Floats]]] = [
    ("Ties go to the first best action, as with argmax. They should share equally.", _first),
    (
        "Ties go to the last best action. They should share equally.",
        lambda row, epsilon: _first(row[::-1], epsilon)[::-1],
    ),
    (_TWICE, _each_in_full),
    (_TWICE, _rescaled),
    (_OTHERS, _others_only),
    (_OTHERS, _others_only_if_any),
    ("The best action lacks its share of epsilon, so the chances sum to less than 1.", _no_share),
    (
        "Epsilon is not divided by the number of actions.",
        lambda row, epsilon: epsilon + (1 - epsilon) * chances(row, 0),
    ),
    ("Epsilon and 1 - epsilon are swapped.", lambda row, epsilon: chances(row, 1 - epsilon)),
    ("Epsilon is ignored: the policy is greedy.", lambda row, _: chances(row, 0)),
    ("The values are ignored: the policy is uniform.", lambda row, _: chances(row, 1)),
    ("The policy prefers the lowest value.", lambda row, epsilon: chances(-row, epsilon)),
]
