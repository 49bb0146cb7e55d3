"""Time the peer planners on one problem and check each against a reference."""

from __future__ import annotations

import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
import stormpy
from quantecon.markov import DiscreteDP
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve

from .workloads import Bools, Floats, Problem

ROUNDING = 64 * np.finfo(float).eps  # relative residual at which the reference stops
SMALL = 2_000  # most states for policy iteration, which factorises a matrix
LIMIT = 10.0  # seconds for one solve
ERROR_SLACK = 10  # a peer counts if its error is within this many tolerances


class Peer(NamedTuple):
    """One library at one setting. Only `solve` is timed."""

    name: str
    solve: Callable[[], Any]
    values: Callable[[Any], Floats]


def backup(problem: Problem, values: Floats) -> Floats:
    """Action values one step ahead of `values`, as (A, S) for a quick maximum."""
    future = (problem.transitions @ values).reshape(problem.rewards.shape)
    return np.ascontiguousarray((problem.rewards + problem.gamma * future).T)


def reference(problem: Problem) -> Floats:
    """Optimal values to rounding error, computed without any peer."""
    if problem.terminal.any():
        return by_policy_iteration(problem)
    if problem.gamma >= 1:
        raise ValueError("an undiscounted problem needs a terminal state")
    values = np.zeros(len(problem.terminal))
    while True:  # the least and greatest change bracket the optimum
        new = backup(problem, values).max(axis=0)
        change, values = new - values, new
        if np.ptp(change) <= ROUNDING * abs(values).max():
            return values + change.mean() * problem.gamma / (1 - problem.gamma)


def by_policy_iteration(problem: Problem) -> Floats:
    """Exact policy evaluations until the Bellman residual is rounding error."""
    states, actions = problem.rewards.shape
    # Start from a policy that terminates: the actions likeliest to get nearer.
    moves = problem.transitions.tocoo()
    source = moves.row // actions
    backwards = sparse.csr_array((moves.data, (moves.col, source)), (states, states))
    goals = np.flatnonzero(problem.terminal)
    hops = dijkstra(backwards, indices=goals, unweighted=True, min_only=True)
    if problem.gamma >= 1 and np.isinf(hops).any():
        raise ValueError("undiscounted, yet some state cannot reach a terminal one")
    nearer = np.bincount(moves.row, moves.data * (hops[moves.col] < hops[source]))
    policy = nearer.reshape(states, actions).argmax(axis=1)
    discount = sparse.diags_array(problem.gamma * ~problem.terminal)
    for _ in range(100):
        rows = np.arange(states) * actions + policy
        system = sparse.eye_array(states) - discount @ problem.transitions[rows]
        values = spsolve(system.tocsc(), problem.rewards.ravel()[rows])
        q = backup(problem, values)
        if abs(q.max(axis=0) - values).max() <= ROUNDING * abs(values).max():
            return values
        for _ in range(100):  # cheap sweeps save costly evaluations
            q = backup(problem, q.max(axis=0))
        policy = q.argmax(axis=0)
    raise RuntimeError("the reference did not converge")


def quantecon_peers(problem: Problem, tolerance: float) -> Iterator[Peer]:
    """DiscreteDP in its sparse state-action form; it needs gamma < 1."""
    if problem.gamma >= 1:
        return
    states, actions = problem.rewards.shape
    pairs = np.divmod(np.arange(states * actions), actions)
    model = DiscreteDP(problem.rewards.ravel(), problem.transitions, problem.gamma, *pairs)
    model.solve("mpi", max_iter=1)  # JIT warm-up
    # Zero is exact in terminal states, where the default guess converges slowly.
    guess = np.zeros(states)
    solve = partial(model.solve, v_init=guess, epsilon=tolerance, max_iter=10**9)
    for k in (5, 10, 20, 100):
        yield Peer(f"quantecon-mpi-{k}", partial(solve, "mpi", k=k), lambda r: r.v)
    if states <= SMALL:
        yield Peer("quantecon-pi", partial(solve, "pi"), lambda r: r.v)


def storm_model(problem: Problem, costs: Floats, ends: Bools) -> Any:
    """The MDP with one last state, the sink, entered with probability 1 - gamma."""
    states, actions = problem.rewards.shape
    leak = np.full((states * actions, 1), 1 - problem.gamma)
    blocks = [[problem.gamma * problem.transitions, leak], [None, np.ones((1, 1))]]
    entries = sparse.block_array(blocks, format="csr").sorted_indices().tocoo()
    builder = stormpy.datastructures.SparseMatrixBuilder[float](
        *entries.shape, entries.nnz, has_custom_row_grouping=True, row_groups=states + 1
    )
    groups = list(range(0, entries.shape[0], actions))
    builder.add_next_values(
        entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups
    )
    labels = stormpy.models.StateLabeling(states + 1)
    for label, members in (
        ("init", np.flatnonzero(problem.start).tolist()),
        ("end", [*np.flatnonzero(ends).tolist(), states]),
    ):
        labels.add_label(label)
        labels.set_states(label, stormpy.datastructures.BitVector(states + 1, members))
    reward = stormpy.models.SparseRewardModel[float](None, [*costs.ravel(), 0.0])
    parts = stormpy.models.SparseModelComponents[float]
    return stormpy.models.SparseMdp[float](parts(builder.build(), labels, {"": reward}))


def storm_peers(problem: Problem, tolerance: float) -> Iterator[Peer]:
    """Storm minimising the total of costs, which it needs to be non-negative."""
    shift = max(problem.rewards.max(), 0.0)
    if shift and problem.gamma >= 1:
        return
    # With a shift, terminal states also pay it until they fall into the sink.
    offset = shift / (1 - problem.gamma) if shift else 0.0
    ends = problem.terminal & (shift == 0)
    model = storm_model(problem, shift - problem.rewards, ends)
    query = stormpy.parse_property('Rmin=? [F "end"]')

    def values(result: Any) -> Floats:
        return offset - np.array(result.get_finite_value_vector())[:-1]

    method = stormpy.environments.MinMaxMethod
    for name, algorithm, sound, precision in (
        # Unsound settings promise no error bound: they count only by the check.
        ("unsound-vi", method.VALUE_ITERATION, False, tolerance),
        ("unsound-vi-tight", method.VALUE_ITERATION, False, tolerance / 100),
        ("sound-optimistic", method.OPTIMISTIC_VALUE_ITERATION, True, tolerance),
        ("sound-topological", method.TOPOLOGICAL, True, tolerance),
    ):
        environment = stormpy.environments.sound() if sound else stormpy.Environment()
        solver = environment.solver().min_max()
        solver.method = algorithm
        solver.precision = stormpy.Rational(precision)
        solver.relative_termination_criterion = False
        solve = partial(stormpy.model_checking, model, query, environment=environment)
        yield Peer(f"storm-{name}", solve, values)


def serve(peer: Peer, truth: Floats, pipe: Connection) -> None:
    """In the child: solve once for each request, and send the time and error."""
    while pipe.recv():
        began = time.perf_counter()
        result = peer.solve()
        seconds = time.perf_counter() - began
        pipe.send((seconds, float(abs(peer.values(result) - truth).max())))


def measure(peer: Peer, truth: Floats, allowed_error: float, best: float, repeats: int) -> float:
    """A peer's least time in a child process, or inf if it is wrong or far behind `best`."""
    context = multiprocessing.get_context("fork")  # the child inherits the model
    pipe, far_end = context.Pipe()
    child = context.Process(target=serve, args=(peer, truth, far_end), daemon=True)
    child.start()
    far_end.close()
    times: list[float] = []
    try:
        for _ in range(repeats):
            pipe.send(True)
            if not pipe.poll(min(LIMIT, 2 * best + 0.1)):
                break
            seconds, error = pipe.recv()
            if not error <= allowed_error:
                break
            times.append(seconds)
    except EOFError:  # It crashed.
        pass
    finally:
        child.kill()
        child.join()
    return min(times, default=np.inf)


def fastest(problem: Problem, truth: Floats, tolerance: float, repeats: int) -> tuple[str, float]:
    """The name and seconds of the best setting of any peer."""
    # The likely winner goes first, so that slow settings are stopped early.
    libraries = [storm_peers, quantecon_peers]
    if not problem.terminal.any():
        libraries.reverse()
    winner, best = "none", np.inf
    for peer in (peer for library in libraries for peer in library(problem, tolerance)):
        seconds = measure(peer, truth, ERROR_SLACK * tolerance, best, repeats)
        if seconds < best:
            winner, best = peer.name, seconds
    return winner, best
