"""What every policy provides: settings, and kernels on its compiled form."""

from __future__ import annotations

from typing import Any

from rlcore import checks
from rlcore.arrays import Row
from rlcore.jit import generic
from rlcore.random.draws import Bits
from rlcore.schedules import Progress


class Policy:
    """A way to choose among a row's legal actions by their values."""

    __slots__ = ()

    def compile(self) -> Any:
        """A NamedTuple of numbers, on whose class the kernels below are registered."""
        raise NotImplementedError


def as_policy(name: str, value: Any) -> Policy:
    if not isinstance(value, Policy):
        kind = checks.describe(value)
        raise TypeError(f"{name} must be a policy such as rl.EpsilonGreedy(0.1), not {kind}")
    return value


@generic
def choose(policy: Any, row: Any, progress: Progress, key: Bits) -> int:
    """Draw an action."""
    raise NotImplementedError


@generic
def expectation(policy: Any, chooser: Row, judge: Row, progress: Progress) -> float:
    """Σ π(a) judge[a], where π is the policy on `chooser`."""
    raise NotImplementedError


@generic
def distribution(policy: Any, row: Any, progress: Progress) -> Any:
    """The few numbers from which `probability` works out each action's chance."""
    raise NotImplementedError


@generic
def probability(distribution: Any, value: float) -> float:
    """The chance of an action that has this value."""
    raise NotImplementedError
