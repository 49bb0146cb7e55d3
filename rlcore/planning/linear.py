"""One policy's values, from the linear system (I - γP) v = r."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.arrays import Floats, Ints
from rlcore.planning.choices import Choices, select
from rlcore.planning.precise import Values
from rlcore.planning.residuals import residuals
from rlcore.planning.sparse_system import SparseSystem


def policy_values(model: Choices, policy: Ints, guess: Values) -> Values:
    """Correct the guess until its residual is rounding error, or the corrections stop shrinking.

    This is iterative refinement, so each solve need only get the leading digits right.
    """
    chain = select(model, policy)
    matrix, scales = _equations(chain)
    system, values, last = SparseSystem(matrix), guess, np.inf
    while True:
        gains, errors = residuals(chain, values)
        if (abs(gains) <= errors / 64).all():
            return values
        step = system.solve(gains / scales)
        size = abs(step).max()
        if not size < last / 2:
            return values
        values, last = values.plus(step), size
        if size <= 1e-18 * abs(values.high).max():
            return values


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
