"""Large problems of simple shapes, whose values can be derived by hand."""

import numpy as np
from scipy import sparse

import rlcore as rl


def build(successors, chances, rewards, gamma, terminal=()):
    """`successors[a][k][s]` follows action a in state s with probability `chances[k]`."""
    targets = np.array(successors).transpose(2, 0, 1)
    n, actions, k = targets.shape
    places = np.arange(n * actions).repeat(k), targets.ravel()
    weights = np.broadcast_to(chances, targets.shape).ravel()
    matrix = sparse.csr_array((weights, places), shape=(n * actions, n))
    rewards = np.broadcast_to(rewards, (n, actions))
    return rl.MDP.from_sparse(matrix, rewards, gamma=gamma, terminal=list(terminal))


def line(n):
    """Each state, the one to its left and the one to its right."""
    here = np.arange(n)
    return here, np.maximum(here - 1, 0), np.minimum(here + 1, n - 1)


def tangle(n, gamma, terminal=(), shift=0.0):
    """Four actions with three random successors each."""
    draw = np.random.default_rng(n)
    successors, rewards = draw.integers(n, size=(4, 3, n)), draw.random((n, 4)) + shift
    return build(successors, [0.5, 0.3, 0.2], rewards, gamma, terminal)


def lake(text, **rules):
    return rl.parse_maze(text, format="frozenlake", **rules).mdp_at()


def assert_close(solution, truth, slack=0.0):
    assert abs(solution.v - truth).max() <= solution.error_bound + slack


def assert_earned(mdp, solution):
    earned = rl.evaluate_policy(mdp, solution.policy)
    assert_close(solution, earned.v, earned.error_bound)
