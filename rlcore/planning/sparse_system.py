"""Solve a sparse linear system by the method that its shape suits.

LU factors suit chains and grids, where iteration is slow. They fill up on tangled graphs, where
BiCGSTAB is quick. A graph of both kinds gets BiCGSTAB, helped by the factors of its thin part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rlcore.arrays import Floats

Solver: TypeAlias = Callable[[Floats], Floats]

THIN = 1500  # The widest band that is factored without a second thought.


class SparseSystem:
    """Keeps to the first method that has not yet failed."""

    def __init__(self, matrix: Any) -> None:
        self._methods = _methods(matrix)
        self._method = next(self._methods)

    def solve(self, right: Floats) -> Floats:
        """The solution to about nine digits, or NaN if the matrix is singular in float64."""
        while (solution := self._method(right)) is None:
            self._method = next(self._methods)
        return solution


def _methods(matrix: Any) -> Iterator[Callable[[Floats], Floats | None]]:
    from scipy.sparse import diags_array

    if matrix.shape[0] > 300:
        widths = _band_widths(matrix)
        factoring = int(np.square(widths).sum() / (50 * matrix.nnz))  # Roughly, in iterations.
        tangled = widths.max() > THIN
        if factoring > 300 or widths.max() > len(widths) / 8:
            iterations = 300 if tangled else max(factoring, 100)
            yield partial(_bicgstab, matrix, iterations=iterations, shortcut=np.asarray)
        if tangled:
            thin = 1.0 * (widths <= THIN)
            part = diags_array(thin) @ matrix @ diags_array(thin) + diags_array(1 - thin)
            yield partial(_bicgstab, matrix, iterations=factoring, shortcut=_factored(part))
    yield _factored(matrix)


def _factored(matrix: Any) -> Solver:
    from scipy.sparse.linalg import splu

    try:
        return splu(matrix.tocsc(), diag_pivot_thresh=0.0).solve
    except RuntimeError:
        return partial(np.full_like, fill_value=np.nan)


def _band_widths(matrix: Any) -> Floats:
    """How far back each row reaches in a banded order. A few hubs cost the factors little."""
    from scipy.sparse import diags_array, eye_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    n, links = matrix.shape[0], abs(matrix) + abs(matrix.T)
    ordinary = diags_array(1.0 * (np.diff(links.indptr) < 20 * links.nnz / n + np.sqrt(n)))
    links = (ordinary @ links @ ordinary + eye_array(n)).tocsr()
    places = np.empty(n)
    places[reverse_cuthill_mckee(links, symmetric_mode=True)] = np.arange(n)
    return places - np.minimum.reduceat(places[links.indices], links.indptr[:-1])


def _bicgstab(matrix: Any, rewards: Floats, iterations: int, shortcut: Solver) -> Floats | None:
    """Van der Vorst's method (1992), preconditioned by `shortcut`, or None if it fails.

    SciPy's takes its products from BLAS, whose threads make it 20 times slower on a busy machine.
    """

    def dot(a: Floats, b: Floats) -> Any:
        return np.einsum("i,i", a, b)

    unit = abs(rewards).max()
    v, residual = np.zeros(len(rewards)), rewards / unit
    enough, shadow = 1e-18 * dot(residual, residual), 1 + np.sin(np.arange(len(v)))
    direction, rho = residual, dot(shadow, residual)
    for _ in range(iterations):
        stride = shortcut(direction)
        image = matrix @ stride
        alpha = rho / dot(shadow, image)
        residual = residual - alpha * image
        mend = shortcut(residual)
        turned = matrix @ mend
        omega = dot(turned, residual) / (dot(turned, turned) or 1.0)
        v += alpha * stride + omega * mend
        residual -= omega * turned
        left = dot(residual, residual)
        if not enough < left < 1e30:
            return v * unit if left <= enough else None
        last, rho = rho, dot(shadow, residual)
        direction = residual + rho / last * alpha / omega * (direction - omega * image)
    return None
