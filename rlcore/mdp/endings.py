"""Find the states from which an episode can go on for ever, whatever the agent does."""

from __future__ import annotations

import numpy as np

from rlcore.arrays import Bools, Ints, read_only
from rlcore.jit import compiled, i64
from rlcore.mdp.outcomes import Outcomes


def endless_states(entries: Outcomes, n_actions: int) -> tuple[Bools, Bools]:
    """Masks of the states that cannot reach an ending, and of those that can reach these."""
    bounds = np.ascontiguousarray(entries.offsets[::n_actions])
    n_states = len(bounds) - 1
    ends = np.bincount(entries.next_states, minlength=n_states).cumsum()
    firsts, sources = ends.copy(), np.empty(len(entries.next_states), np.uint32)
    can_end = bounds[1:] == bounds[:-1]
    _reverse(entries, bounds, firsts, sources, can_end)
    stack = np.empty(n_states, np.uint32)
    _spread_backwards(firsts, ends, sources, stack, can_end)
    trapped, at_risk = ~can_end, ~can_end
    _spread_backwards(firsts, ends, sources, stack, at_risk)
    return read_only(trapped), read_only(at_risk)


@compiled()
def _reverse(entries: Outcomes, bounds: Ints, firsts: Ints, sources: Ints, can_end: Bools) -> None:
    """List each state's predecessors, and mark the states that can end an episode at once."""
    for s in range(len(can_end)):
        for i in range(bounds[s], bounds[s + 1]):
            if entries.terminated[i]:
                can_end[s] = True
            else:
                firsts[entries.next_states[i]] -= 1
                sources[firsts[entries.next_states[i]]] = s


@compiled()
def _spread_backwards(firsts: Ints, ends: Ints, sources: Ints, stack: Ints, marked: Bools) -> None:
    size = 0
    for s in range(len(marked)):
        stack[size] = s
        size += i64(marked[s])
    while size:
        size -= 1
        state = stack[size]
        for i in range(firsts[state], ends[state]):
            if not marked[sources[i]]:
                marked[sources[i]] = True
                stack[size] = sources[i]
                size += 1
