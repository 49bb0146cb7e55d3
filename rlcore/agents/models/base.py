"""What every learned model provides."""

from __future__ import annotations

from typing import Any

from rlcore.jit import generic, kernel, u64
from rlcore.random.draws import Bits
from rlcore.transition import NO_ACTION, Step


@generic
def store(model: Any, t: Step) -> None:
    """Learn from a real step."""
    raise NotImplementedError


@generic
def knows(model: Any, state: int, action: int) -> bool:
    """Whether the action has been tried in the state."""
    raise NotImplementedError


@generic
def imagine(model: Any, state: int, action: int, key: Bits) -> Step:
    """A simulated step for a pair that has been tried."""
    raise NotImplementedError


@generic
def branch(model: Any, state: int, action: int, link: int) -> tuple[Step, float, int]:
    """One of a tried pair's outcomes, its chance, and the link to the next.

    Link 0 begins the walk and ends it. By default there is just one outcome.
    """
    return imagine(model, state, action, u64(0)), 1.0, 0


@kernel
def with_bonus(t: Step, bonus: float) -> Step:
    """A simulated step that pays this much more."""
    reward = t.reward + bonus
    return Step(t.state, t.action, reward, t.next_state, t.terminated, False, NO_ACTION, False)
