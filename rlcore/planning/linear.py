"""One policy's values, from the linear system (I - γP) v = r."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.planning.choices import Choices, select
from rlcore.planning.residuals import Values, residuals


def policy_values(model: Choices, policy: Ints, guess: Values) -> Values:
    """Correct the guess until its residual is rounding error, or the corrections stop shrinking.

    This is iterative refinement, so each solve need only get the leading digits right.
    """
    chain = select(model, policy)
    system, values, last = _System(chain), guess, np.inf
    while True:
        gains, errors = residuals(chain, values)
        if (abs(gains) <= errors / 8).all():
            return values
        step = system.solve(gains)
        size = abs(step).max()
        if not size < last / 2:
            return values
        values, last = values.plus(step), size
        if size <= 1e-30 * abs(values.high).max():
            return values


class _System:
    """Factors suit chains and grids but fill up on tangled graphs, where BiCGSTAB is quick.

    So BiCGSTAB gets about as long as factoring would take, and the factors take over if it fails.
    """

    def __init__(self, chain: Choices) -> None:
        self._matrix, self._scales = _equations(chain)
        self._iterations = _cost_of_factoring(self._matrix)
        self._factors: Any = None

    def solve(self, rewards: Floats) -> Floats:
        from scipy.sparse.linalg import bicgstab, splu

        rewards = rewards / self._scales
        if self._factors is None and self._iterations >= 20:
            unit = abs(rewards).max()
            # From zeros, the method breaks down on a system with few rewards.
            start = np.sin(np.arange(len(rewards))) / len(rewards)
            v, failed = bicgstab(
                self._matrix, rewards / unit, start, rtol=1e-8, maxiter=self._iterations
            )
            if not failed and np.isfinite(v).all():
                return v * unit
        if self._factors is None:
            try:
                self._factors = splu(self._matrix.tocsc(), diag_pivot_thresh=0.0)
            except RuntimeError:  # Singular in float64: no certificate will follow.
                return np.full(len(rewards), np.nan)
        return self._factors.solve(rewards)


def _equations(chain: Choices) -> tuple[Any, Floats]:
    """I - γP with each row divided by its diagonal, and those diagonals.

    A diagonal is the sum of all ways to leave, since 1 - γp would lose a small one to rounding.
    """
    from scipy.sparse import csr_array, eye_array

    n, counts = chain.n_states, np.diff(chain.offsets)
    sources = chain.owners.repeat(counts)
    moves = ~chain.terminated & (chain.next_states != sources)
    leaving = np.bincount(sources, chain.probabilities * (moves | chain.terminated), n)
    scales = (1 - chain.gamma) + chain.gamma * (leaving + (counts == 0))
    rows, columns = sources[moves].astype(np.int32), chain.next_states[moves].astype(np.int32)
    weights = chain.gamma * chain.probabilities[moves] / scales[rows]
    return eye_array(n, format="csr") - csr_array((weights, (rows, columns)), (n, n)), scales


def _cost_of_factoring(matrix: Any) -> int:
    """A rough count in iterations of BiCGSTAB, from the band that the matrix can be put in."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    n = matrix.shape[0]
    if n <= 300:
        return 0
    places = np.empty(n)
    places[reverse_cuthill_mckee(matrix)] = np.arange(n)
    widths = places - np.minimum.reduceat(places[matrix.indices], matrix.indptr[:-1])
    return int(np.square(widths).sum() / (200 * matrix.nnz))
