"""A binary max-heap of state-action pairs, in which any pair's priority can be changed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.agents.pile import record
from rlcore.arrays import Array, Bools, Ints
from rlcore.jit import i64, kernel, u64

ENTRY = record(priority=float, pair=np.uint32)


class Queue(NamedTuple):
    """A pair is s·A + a. Places count from 1, so the children of place i are 2i and 2i + 1."""

    heap: Array  # (pairs + 1,)
    places: Ints  # (pairs,): 0 for a pair that is not queued.
    length: Ints  # (1,)

    @classmethod
    def blank(cls, n_pairs: int) -> Queue:
        heap, places = np.zeros(n_pairs + 1, ENTRY), np.zeros(n_pairs, np.uint32)
        return cls(heap, places, np.zeros(1, np.int64))

    def check(self, known: Bools) -> None:
        """See that the heap and the places are each other's inverse, on pairs that are known."""
        pairs = np.flatnonzero(self.places)
        places = self.places[pairs]
        if not (
            self.length[0] == len(pairs) >= places.max(initial=0)
            and np.array_equal(self.heap["pair"][places], pairs)
            and known.reshape(-1)[pairs].all()
        ):
            raise ValueError("the priority queue does not match the learned model")


@kernel
def first_pair(queue: Queue) -> int:
    """The pair with the highest priority. The queue must not be empty."""
    return i64(queue.heap[1]["pair"])


@kernel
def put(queue: Queue, pair: int, priority: float) -> None:
    """Add a pair, or change its priority."""
    place = i64(queue.places[u64(pair)])
    if place == 0:
        queue.length[0] += 1
        place = i64(queue.length[0])
    _settle(queue, place, pair, priority)


@kernel
def discard(queue: Queue, pair: int) -> None:
    """Remove a pair, if it is queued."""
    place, last = i64(queue.places[u64(pair)]), queue.heap[u64(queue.length[0])]
    if place:
        queue.length[0] -= 1
        if last["pair"] != pair:
            _settle(queue, place, i64(last["pair"]), last["priority"])
        queue.places[u64(pair)] = 0


@kernel
def _settle(queue: Queue, place: int, pair: int, priority: float) -> None:
    """Move a vacant place up or down the heap until the pair belongs there."""
    heap, length = queue.heap, i64(queue.length[0])
    while place > 1 and heap[u64(place >> 1)]["priority"] < priority:
        place = _pull(queue, place >> 1, place)
    while 2 * place <= length:
        left, right = 2 * place, min(2 * place + 1, length)
        child = right if heap[u64(right)]["priority"] > heap[u64(left)]["priority"] else left
        if heap[u64(child)]["priority"] <= priority:
            break
        place = _pull(queue, child, place)
    _write(queue, place, pair, priority)


@kernel
def _pull(queue: Queue, source: int, vacant: int) -> int:
    entry = queue.heap[u64(source)]
    _write(queue, vacant, i64(entry["pair"]), entry["priority"])
    return source


@kernel
def _write(queue: Queue, place: int, pair: int, priority: float) -> None:
    entry = queue.heap[u64(place)]
    entry["pair"], entry["priority"] = pair, priority
    queue.places[u64(pair)] = place
