"""The latest steps of the episode in progress, oldest first, for rules that look back over them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.agents.hooks import ANY_STATE
from rlcore.agents.pile import Pile, cut, empty_pile, push, record, size
from rlcore.agents.table import Table
from rlcore.arrays import Array
from rlcore.jit import i64, kernel, u64
from rlcore.transition import Step


def empty_trail(limit: int, **fields: Any) -> Pile:
    """A trail whose steps have a state, an action, a next state and these other fields."""
    step = record(**fields, state=np.uint32, action=np.uint32, next_state=np.uint32)
    return empty_pile(step, limit)


@kernel
def extend(trail: Pile, t: Step) -> Any:
    """Add a step and return it, for the caller to set its other fields."""
    step = push(trail)
    step["state"], step["action"], step["next_state"] = t.state, t.action, t.next_state
    return step


@kernel
def step_at(trail: Pile, i: int) -> Any:
    return trail.items[u64(i)]


@kernel
def forget_oldest(trail: Pile, count: int) -> None:
    """The rest move up. In a ring, equal trails could be stored in different orders."""
    kept = size(trail) - count
    for i in range(kept):
        trail.items[u64(i)] = step_at(trail, i + count)
    cut(trail, kept)


def end_of_trail(memory: Any) -> int:
    """The `awaited_state` hook of a memory with a `trail`."""
    count = size(memory.trail)
    return i64(step_at(memory.trail, count - 1)["next_state"]) if count else ANY_STATE


def checked_steps(table: Table, trail: Pile) -> Array:
    """The steps of a trail from a file, once their actions are known to be legal."""
    steps = trail.items[: size(trail)]
    if np.isinf(table.q[steps["state"], 0, steps["action"]]).any():
        raise ValueError("the episode in progress has an illegal action")
    return steps


def check_trail(table: Table, trail: Pile) -> None:
    """For a trail from a file that holds every step, and is never left full."""
    steps = checked_steps(table, trail)
    if len(steps) >= trail.limit:
        raise ValueError(f"the episode in progress keeps more than {trail.limit - 1:,} steps")
    if (steps["next_state"][:-1] != steps["state"][1:]).any():
        raise ValueError("the steps of the episode in progress do not follow one another")
