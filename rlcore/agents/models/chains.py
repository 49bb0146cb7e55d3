"""Check linked lists in a pile, where a link is 1 + an item's place and 0 ends a list."""

from __future__ import annotations

import numpy as np

from rlcore.arrays import Ints


def are_chains(owners: Ints, links: Ints, heads: Ints) -> bool:
    """Whether each owner's head leads through just its own items, from the newest to the oldest."""
    order = np.argsort(owners, kind="stable")
    owners, newest = owners[order].astype(np.intp), np.zeros(len(heads), np.intp)
    older = np.where(np.diff(owners, prepend=-1), 0, np.roll(order + 1, 1))
    np.maximum.at(newest, owners, order + 1)
    return np.array_equal(links[order], older) and np.array_equal(heads, newest)
