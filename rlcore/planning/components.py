"""Where an agent can stay for ever, and where it cannot help doing so."""

from __future__ import annotations

import numpy as np

from rlcore.arrays import Bools, Ints
from rlcore.jit import compiled, i64
from rlcore.planning.choices import Choices
from rlcore.planning.routes import UNREACHED, Arrivals, arrivals, route_to


def end_components(model: Choices, allowed: Bools) -> tuple[Bools, Ints]:
    """The allowed choices that can be repeated for ever, and a number for each state.

    States share a number if such choices lead from each to the other: these are the maximal end
    components of de Alfaro (1997). No allowed choice may be able to end the episode.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    kept, counts, n = allowed.copy(), np.diff(model.offsets), model.n_states
    sources = model.owners.repeat(counts)
    while True:
        _prune(model, kept, np.zeros_like(kept))
        used = kept.repeat(counts)
        edges = sources[used], model.next_states[used]
        graph = csr_array((np.ones(len(edges[0]), np.bool_), edges), shape=(n, n))
        numbers = connected_components(graph, connection="strong")[1]
        leaving = used & (numbers[sources] != numbers[model.next_states])
        if not leaving.any():
            return kept, numbers
        kept[model.holders(leaving)] = False


def safe_choices(model: Choices, goals: Bools) -> Bools:
    """The choices after which some policy is sure to reach a goal. Other states have none."""
    kept, owners = model.legal, model.owners
    while True:
        hopeless = (route_to(model, goals, kept).depths == UNREACHED)[owners] & kept
        if not hopeless.any():
            return kept
        kept &= ~hopeless
        _prune(model, kept, goals)


def _prune(model: Choices, kept: Bools, goals: Bools) -> None:
    """Drop each choice that risks entering a state with no goal and no way out, and so on.

    The searches above would find these too, but along a chain only one state at a time.
    """
    lists, owners = arrivals(model, kept, of_choices=True), model.owners
    useful = kept & goals
    useful[lists.sources[: lists.firsts[-1]]] = True
    remaining = np.bincount(owners[useful], minlength=model.n_states)
    _cascade(lists, owners, remaining, kept, np.empty(model.n_states, np.int64))


@compiled()
def _cascade(lists: Arrivals, owners: Ints, remaining: Ints, kept: Bools, stack: Ints) -> None:
    size = 0
    for s in range(len(remaining)):
        stack[size] = s
        size += i64(remaining[s] == 0)
    while size:
        size -= 1
        s = stack[size]
        for i in range(lists.firsts[s], lists.firsts[s + 1]):
            choice = lists.sources[i]
            if kept[choice]:
                kept[choice] = False
                remaining[owners[choice]] -= 1
                if remaining[owners[choice]] == 0:
                    stack[size] = owners[choice]
                    size += 1
