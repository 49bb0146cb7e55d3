"""The pairs that have led to each state, and which of them await a fresh look.

A state may have any number of predecessors, so they are handed out one at a time, and the caller
can leave the rest for later.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlcore.agents.models.chains import are_chains
from rlcore.agents.pile import Pile, empty_pile, push, record, size
from rlcore.arrays import Array, Bools, Ints
from rlcore.jit import i64, kernel, u64
from rlcore.transition import Step

# Each edge is in two chains, from the newest to the oldest: of those into its next state, and of
# those out of its pair. A link is 1 + an edge's place in the pile, and 0 ends a chain.
EDGE = record(
    state=np.uint32, action=np.uint32, next_state=np.uint32, into=np.uint32, out_of=np.uint32
)
# `due` is the next edge to hand out. With `again`, the state has changed since that pass began.
ARRIVALS = record(into=np.uint32, due=np.uint32, again=np.bool_)


class Predecessors(NamedTuple):
    edges: Pile
    arrivals: Array  # (states,)
    out_of: Ints  # (states, actions)
    backlog: Ints  # (states + 1,): a count, and then a stack of the states with an edge due.

    @classmethod
    def blank(cls, n_states: int, n_actions: int) -> Predecessors:
        edges, arrivals = empty_pile(EDGE, n_states**2 * n_actions), np.zeros(n_states, ARRIVALS)
        out_of = np.zeros((n_states, n_actions), np.uint32)
        return cls(edges, arrivals, out_of, np.zeros(n_states + 1, np.uint32))

    def check(self, known: Bools) -> None:
        """See that the edges are distinct and known, and that the chains and backlog match them."""
        edges, due = self.edges.items[: size(self.edges)], self.arrivals["due"]
        pairs = edges["state"].astype(np.intp) * known.shape[1] + edges["action"]
        waiting = np.flatnonzero(due)
        if not (
            known.reshape(-1)[pairs].all()
            and len(np.unique(pairs * len(known) + edges["next_state"])) == len(edges)
            and are_chains(edges["next_state"], edges["into"], self.arrivals["into"])
            and are_chains(pairs, edges["out_of"], self.out_of.reshape(-1))
            and due.max() <= len(edges)
            and np.array_equal(edges["next_state"][due[waiting] - 1], waiting)
            and self.backlog[0] == len(waiting)
            and np.array_equal(np.sort(self.backlog[1 : 1 + len(waiting)]), waiting)
        ):
            raise ValueError("the list of predecessors does not match the learned model")


@kernel
def add_edge(predecessors: Predecessors, t: Step) -> None:
    """Note where a step led, unless that is known or the episode ended."""
    newest = link = predecessors.out_of[u64(t.state), u64(t.action)]
    while link and _edge(predecessors, link)["next_state"] != t.next_state:
        link = _edge(predecessors, link)["out_of"]
    if link or t.terminated:
        return
    edge, arrivals = push(predecessors.edges), predecessors.arrivals[t.next_state]
    edge["state"], edge["action"], edge["next_state"] = t.state, t.action, t.next_state
    edge["into"], edge["out_of"] = arrivals["into"], newest
    arrivals["into"] = predecessors.out_of[t.state, t.action] = size(predecessors.edges)


@kernel
def note_change(predecessors: Predecessors, state: int) -> None:
    """Make every edge into the state due."""
    arrivals, backlog = predecessors.arrivals[u64(state)], predecessors.backlog
    if arrivals["due"]:
        arrivals["again"] = True
    elif arrivals["into"]:
        arrivals["due"] = arrivals["into"]
        backlog[0] += 1
        backlog[backlog[0]] = state


@kernel
def take_due(predecessors: Predecessors) -> tuple[int, int]:
    """The state and action of an edge that is due. The backlog must not be empty."""
    backlog = predecessors.backlog
    arrivals = predecessors.arrivals[backlog[backlog[0]]]
    edge = _edge(predecessors, arrivals["due"])
    arrivals["due"] = edge["into"]
    if arrivals["due"] == 0:
        if arrivals["again"]:
            arrivals["due"], arrivals["again"] = arrivals["into"], False
        else:
            backlog[0] -= 1
    return i64(edge["state"]), i64(edge["action"])


@kernel
def _edge(predecessors: Predecessors, link: int) -> Any:
    return predecessors.edges.items[u64(i64(link) - 1)]
