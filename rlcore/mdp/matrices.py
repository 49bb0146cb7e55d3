"""Outcomes from transition matrices, dense or sparse, and dense matrices from outcomes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Array, Bools, Floats, Ints
from rlcore.mdp.outcomes import Outcomes, offsets_of
from rlcore.mdp.spec import Spec

MAX_DENSE = 2**28  # Numbers in a dense P: 2 GiB.


def dense_outcomes(P: Any, R: Any, terminal: Any, legal: Any) -> tuple[Outcomes, int]:
    """The outcomes and the number of actions, from P (S, A, S) and R (S, A) or (S, A, S)."""
    if _is_sparse(P):
        raise TypeError("P is a sparse matrix: use MDP.from_sparse")
    P, R = _numbers("P", P), _numbers("R", R)
    if P.ndim != 3 or P.shape[0] != P.shape[2] or not P.size:
        hint = ": use MDP.from_toolbox for (A, S, S)" if P.shape[1:2] == P.shape[2:3] != () else ""
        raise ValueError(f"P must have shape (S, A, S), not {P.shape}{hint}")
    _require_shape(R, {"(S, A)": P.shape[:2], "(S, A, S)": P.shape})
    live = _live_pairs(P.shape[:2], terminal, legal)
    # A reward that is not finite is kept to be refused, even where its outcome is impossible.
    kept = (P != 0) | ~np.isfinite(R) if R.ndim == 3 else P != 0
    kept &= live[:, :, None]
    counts = np.count_nonzero(kept, axis=2)
    next_states = np.broadcast_to(np.arange(len(P), dtype=np.uint32), P.shape)[kept]
    rewards = R[kept] if R.ndim == 3 else R.repeat(counts.ravel())
    return _outcomes(live, counts, next_states, P[kept], rewards), P.shape[1]


def sparse_outcomes(P: Any, R: Any, terminal: Any, legal: Any) -> tuple[Outcomes, int]:
    """The same from a SciPy matrix P (S·A, S), whose row is s·A + a, and R (S, A)."""
    if not _is_sparse(P):
        raise TypeError(f"P must be a SciPy sparse matrix, not {checks.describe(P)}")
    if P.ndim != 2 or 0 in P.shape or P.shape[0] % P.shape[1]:
        raise ValueError(f"P must have shape (S·A, S), not {P.shape}")
    shape, R = (P.shape[1], P.shape[0] // P.shape[1]), _numbers("R", R)
    _require_shape(R, {"(S, A)": shape})
    live, P = _live_pairs(shape, terminal, legal), P.tocsr()
    return _csr_outcomes(P, live, lambda counts, _: R.repeat(counts)), shape[1]


def toolbox_outcomes(P: Any, R: Any, terminal: Any, legal: Any) -> tuple[Outcomes, int]:
    """The same from A matrices P (S, S), and R (S,), (S, A) or A matrices (S, S)."""
    stacked = _stacked("P", P)
    n_states, n_actions = stacked.shape[1], len(P)
    shapes = {"(S,)": (n_states,), "(S, A)": (n_states, n_actions)}
    if not _holds_matrices(R):
        R = _numbers("R", R.toarray() if _is_sparse(R) else R)
        _require_shape(R, {**shapes, "(A, S, S)": (n_actions, n_states, n_states)})
        R = np.broadcast_to(R.reshape(n_states, -1), shapes["(S, A)"])
        return sparse_outcomes(stacked, R, terminal, legal)
    R = _stacked("R", R)
    if R.shape != stacked.shape:
        raise ValueError(f"R must hold {n_actions} matrices of shape {(n_states, n_states)}, as P")
    live = _live_pairs((n_states, n_actions), terminal, legal)

    def rewards(counts: Ints, next_states: Ints) -> Array:
        pairs = np.arange(live.size).repeat(counts)
        return R[pairs, next_states] if len(pairs) else np.zeros(0)

    return _csr_outcomes(stacked, live, rewards), n_actions


def dense_arrays(entries: Outcomes, means: Floats, spec: Spec) -> tuple[Floats, Floats]:
    """P (S, A, S) and R (S, A), with one more state if an outcome ends in a live one."""
    n_states, n_actions = means.shape
    absorbed = entries.terminated & ~spec.terminal[entries.next_states]
    size = n_states + int(absorbed.any())
    if size * n_actions * size > MAX_DENSE:
        raise ValueError(
            f"a dense P for {size:,} states and {n_actions:,} actions would take "
            f"{size * n_actions * size / 2**27:,.1f} GiB of memory, past the limit of "
            f"{MAX_DENSE // 2**27} GiB: use mdp.outcomes(s, a) or mdp.entries"
        )
    counts = np.zeros(size * n_actions, np.intp)
    counts[: means.size] = np.diff(entries.offsets)
    P, R = np.zeros((size * n_actions, size)), np.zeros((size, n_actions))
    places = np.arange(len(P)).repeat(counts), np.where(absorbed, n_states, entries.next_states)
    np.add.at(P, places, entries.probabilities)
    idle = np.flatnonzero(counts == 0)
    P[idle, idle // n_actions] = 1.0
    R[:n_states] = np.where(spec.legal | spec.terminal[:, None], means, -np.inf)
    return P.reshape(size, n_actions, size), R


def _csr_outcomes(P: Any, live: Bools, rewards: Callable[[Ints, Ints], Array]) -> Outcomes:
    """`rewards` takes each pair's number of outcomes, and their next states."""
    counts = np.diff(P.indptr)
    kept, counts = live.repeat(counts), counts * live.ravel()
    next_states, probabilities = P.indices[kept], _numbers("P", P.data)[kept]
    columns = next_states, probabilities, rewards(counts, next_states)
    return _outcomes(live, counts.reshape(live.shape), *columns)


def _outcomes(live: Bools, counts: Ints, next_states: Array, P: Array, R: Array) -> Outcomes:
    if (empty := live & (counts == 0)).any():
        s, a = np.argwhere(empty)[0]
        raise ValueError(
            f"state {s}, action {a}: probabilities sum to 0, not 1. "
            "If that is meant, say so with terminal= or legal="
        )
    P, R = P.astype(np.float64, copy=False), R.astype(np.float64, copy=False)
    return Outcomes(offsets_of(counts), next_states, P, R, np.zeros(len(P), np.bool_), np.zeros(0))


def _stacked(name: str, matrices: Any) -> Any:
    """One CSR matrix whose row s·A + a is row s of matrix a."""
    from scipy import sparse

    if not _holds_matrices(matrices):
        raise ValueError(
            f"{name} must have shape (A, S, S) or be a list of A matrices, "
            f"not {checks.describe(matrices)}"
        )
    parts = [part if _is_sparse(part) else _numbers(name, part) for part in matrices]
    n_states, n_actions = parts[0].shape[0], len(parts)
    for a, part in enumerate(parts):
        if part.shape != (n_states, n_states) or not n_states:
            raise ValueError(f"{name} must have shape (A, S, S), but {name}[{a}] is {part.shape}")
    by_action = sparse.vstack([sparse.csr_array(part, dtype=_kind(part)) for part in parts], "csr")
    return by_action[np.arange(n_actions * n_states).reshape(n_actions, n_states).T.ravel()]


def _kind(matrix: Any) -> Any:
    return np.result_type(matrix.dtype, np.float64)  # SciPy holds no float16.


def _holds_matrices(value: Any) -> bool:
    listed = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return listed and len(value) > 0 and (_is_sparse(value[0]) or np.ndim(value[0]) == 2)


def _is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")  # Spares dense models the import of scipy.sparse.


def _numbers(name: str, value: Any) -> Array:
    """An array of real numbers, which is not copied if it is one already."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.asarray(value)
    return checks.floats(name, value)


def _live_pairs(shape: tuple[int, ...], terminal: Any, legal: Any) -> Bools:
    return Spec(shape[0], shape[1], 1.0, legal, terminal).legal


def _require_shape(R: Array, layouts: dict[str, tuple[int, ...]]) -> None:
    if R.shape not in layouts.values():
        allowed = " or ".join(f"{name} = {shape}" for name, shape in layouts.items())
        raise ValueError(f"R must have shape {allowed}, not {R.shape}")
