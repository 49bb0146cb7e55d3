"""Answers found without the package's planners."""

import heapq

import numpy as np


def optimal_q(mdp, sweeps=3000):
    """Q after this many textbook sweeps, or once they change nothing."""
    P, R = mdp.to_arrays()
    v = np.zeros(len(P))
    for _ in range(sweeps):
        q = R + mdp.gamma * P @ v
        if np.array_equal(q.max(axis=1), v):
            break
        v = q.max(axis=1)
    return q[: mdp.n_states]


def optimal_v(mdp, sweeps=3000):
    return optimal_q(mdp, sweeps).max(axis=1)


def by_label(problem, values):
    return dict(zip(problem.state_labels, values.tolist(), strict=True))


def random_policy_v(mdp):
    """By a linear solve, where every action is legal."""
    P, R = mdp.to_arrays()
    following = P.mean(axis=1) * ~mdp.terminal[:, None]
    return np.linalg.solve(np.eye(len(P)) - mdp.gamma * following, R.mean(axis=1))


def distances(rows, floor, goals, diagonal=False):
    """Dijkstra's distances to the nearest goal. A diagonal may cut no corner."""
    cells = {(r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x in floor}
    found, frontier = {}, sorted((0.0, goal) for goal in goals)
    while frontier:
        distance, (r, c) = heapq.heappop(frontier)
        if (r, c) in found:
            continue
        found[r, c] = distance
        for i, j in np.ndindex(3, 3):
            there, length = (r + i - 1, c + j - 1), float(np.hypot(i - 1, j - 1))
            clear = {there, (r, there[1]), (there[0], c)} <= cells
            if clear and there not in found and (diagonal or length == 1):
                heapq.heappush(frontier, (distance + length, there))
    return found


def cells_of(rows, symbol):
    return [(r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x == symbol]
