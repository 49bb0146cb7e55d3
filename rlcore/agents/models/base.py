"""What every learned model provides."""

from __future__ import annotations

from typing import Any

from rlcore.jit import generic
from rlcore.random.draws import Bits
from rlcore.transition import Step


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
