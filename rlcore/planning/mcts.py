"""Monte Carlo tree search by UCT (Kocsis and Szepesvári, 2006; Sutton and Barto, section 8.11)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlcore import checks
from rlcore.arrays import Bools, Floats, Ints
from rlcore.elementary import log
from rlcore.jit import compiled, i64, kernel, u64
from rlcore.mdp import MDP, Problem, fixed_mdp
from rlcore.mdp.sampling import why_illegal
from rlcore.mdp.spec import MAX_PAIRS
from rlcore.mdp.world import World, draw_outcome
from rlcore.planning.backup import CHUNK
from rlcore.random import Key, bits_of
from rlcore.random.draws import Bits, below, child, fold_in, mix

MAX_DEPTH = 10**6
NO_NODE = -1


class _Search(NamedTuple):
    world: World
    legal: Bools
    gamma: float
    exploration: float
    nodes: Ints  # The node of each step of the current simulation, while it is in the tree.
    actions: Ints
    rewards: Floats


class _Tree(NamedTuple):
    """A hash table with a node for each state and depth, so that paths which meet share it."""

    names: Ints  # depth · S + state, or NO_NODE.
    counts: Floats  # Of each node and action.
    means: Floats  # Of the returns that followed.
    lowest: Floats  # Of all a node's returns.
    highest: Floats


def mcts(
    problem: Problem,
    s: int,
    key: Key,
    *,
    simulations: int,
    depth: int | None = None,
    exploration: float = 2.0,
) -> int:
    """The action with the best mean return from state `s`, after so many simulated episodes.

    In the tree, each takes the action with the highest Q(s,a) + c·√(ln N(s) / N(s,a)). Then it adds
    one node, and goes on at random. c is `exploration` times the range of the node's returns, so
    the rewards' scale does not matter.

    A simulation looks `depth` steps ahead. By default that is until the discount is below 0.001,
    but at most 1,000.
    """
    mdp, bits = fixed_mdp(problem), bits_of(key)
    s = checks.index("state", s, mdp.n_states)
    if mdp.terminal[s]:
        raise ValueError(why_illegal(s, None, True))
    simulations = checks.integer("simulations", simulations, 1)
    depth = checks.optional_integer("depth", depth, 1, MAX_DEPTH) or _reach(mdp.gamma)
    path = np.empty(depth, np.int64), np.empty(depth, np.int64), np.empty(depth)
    exploration = checks.number("exploration", exploration, 0)
    search = _Search(mdp.world, mdp.legal, mdp.gamma, exploration, *path)
    tree = _empty_tree(mdp, min(simulations, mdp.n_states * depth))
    stride = CHUNK // (depth * mdp.n_actions) + 1
    for first in range(0, simulations, stride):
        _simulate(search, tree, s, bits, first, min(first + stride, simulations))
    counts, means = tree.counts[search.nodes[0]], tree.means[search.nodes[0]]
    return int(np.where(counts > 0, means, -np.inf).argmax())


def _reach(gamma: float) -> int:
    return 1 + int((np.full(999, gamma).cumprod() >= 1e-3).sum())


def _empty_tree(mdp: MDP, nodes: int) -> _Tree:
    slots, most = 2 * nodes, MAX_PAIRS // (4 * (mdp.n_actions + 2))
    if nodes > most:
        raise ValueError(f"a tree of {nodes:,} nodes is past the limit of {most:,}: simulate less")
    counts, means = np.zeros((2, slots, mdp.n_actions))
    return _Tree(np.full(slots, NO_NODE), counts, means, np.empty(slots), np.empty(slots))


@compiled()
def _simulate(search: _Search, tree: _Tree, root: int, key: Bits, first: int, end: int) -> None:
    for simulation in range(first, end):
        s, steps, in_tree, ended = root, 0, True, False
        while steps < len(search.rewards) and not ended:
            step_key = fold_in(fold_in(key, simulation), steps)
            node = NO_NODE
            if in_tree:
                node, in_tree = _find(tree, steps * len(search.legal) + s)
                a = _select(search, tree, node, s, child(step_key, 0))
            else:
                a = _any_action(search.legal, s, child(step_key, 0))
            reward, s, ended = draw_outcome(search.world, s, a, child(step_key, 1))
            search.nodes[steps], search.actions[steps], search.rewards[steps] = node, a, reward
            steps += 1
        _record(search, tree, steps)


@kernel
def _find(tree: _Tree, name: int) -> tuple[int, bool]:
    """The node of this name, and whether it was there already."""
    node = below(mix(u64(name)), len(tree.names))
    while tree.names[node] != NO_NODE:
        if tree.names[node] == name:
            return node, True
        node = (node + 1) % len(tree.names)
    tree.names[node], tree.lowest[node], tree.highest[node] = name, math.inf, -math.inf
    return node, False


@kernel
def _select(search: _Search, tree: _Tree, node: int, s: int, key: Bits) -> int:
    """An untried action at random, or else the one with the highest upper confidence bound."""
    counts, total, untried = tree.counts[node], 0.0, False
    for a in range(len(counts)):
        total += counts[a]
        untried |= search.legal[s, a] and counts[a] == 0
    attempt, action = 0, _any_action(search.legal, s, key)
    if untried:
        while counts[action] > 0:
            attempt, action = attempt + 1, _any_action(search.legal, s, child(key, attempt))
        return action
    scale = search.exploration * (tree.highest[node] - tree.lowest[node])
    best, doubt = -math.inf, log(total)
    for a in range(len(counts)):
        if search.legal[s, a]:
            bound = tree.means[node, a] + scale * math.sqrt(doubt / counts[a])
            if bound > best or (bound == best and counts[a] < counts[action]):
                best, action = bound, a
    return action


@kernel
def _any_action(legal: Bools, s: int, key: Bits) -> int:
    """A legal action, drawn uniformly."""
    attempt, a = 0, below(key, legal.shape[1])
    while not legal[s, a]:
        attempt, a = attempt + 1, below(fold_in(key, attempt), legal.shape[1])
    return i64(a)


@kernel
def _record(search: _Search, tree: _Tree, steps: int) -> None:
    """Add the return from each step to the mean of its node and action."""
    total = 0.0
    for step in range(steps - 1, -1, -1):
        total = search.rewards[step] + search.gamma * total
        node, a = search.nodes[step], search.actions[step]
        if node != NO_NODE:
            tree.counts[node, a] += 1.0
            tree.means[node, a] += (total - tree.means[node, a]) / tree.counts[node, a]
            tree.lowest[node] = min(tree.lowest[node], total)
            tree.highest[node] = max(tree.highest[node], total)
