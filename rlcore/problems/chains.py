"""Textbook problems whose states lie in a line.

Examples are those of Sutton and Barto, Reinforcement Learning, second edition.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.mdp import MDP


def worked_example() -> MDP:
    """A, B, S, C, D and G in a line, with a "loop" between A and D. A step pays -1, or 0 into G.

    >>> mdp = worked_example()
    >>> mdp.state_labels, mdp.action_labels
    (('A', 'B', 'S', 'C', 'D', 'G'), ('left', 'right', 'loop'))
    """
    line = "ABSCDG"
    moves = [(b, "left", a) for a, b in pairwise(line[:-1])]
    moves += [(a, "right", b) for a, b in pairwise(line)]
    moves += [("A", "loop", "D"), ("D", "loop", "A")]
    # Every state lists every action, with no outcome where it is illegal, to fix their order.
    table: dict[str, Any] = {state: {"left": [], "right": [], "loop": []} for state in line}
    for state, action, reached in moves:
        table[state][action] = [(1.0, reached, 0.0 if reached == "G" else -1.0, False)]
    return MDP.from_table(table, gamma=1.0, start="S")


def gambler(p: float = 0.4, goal: int = 100) -> MDP:
    """Example 4.3. A stake is won with chance `p`, and reaching the goal pays 1.

    States are the capital, from 0, and the start is half the goal. Actions are labelled by their
    stakes, from 1, so action index 0 stakes 1.
    """
    p, goal = checks.number("p", p, 0, 1), checks.integer("goal", goal, 2, 5000)
    table = {
        capital: {
            stake: [
                (p, capital + stake, float(capital + stake == goal), False),
                (1 - p, capital - stake, 0.0, False),
            ]
            for stake in range(1, min(capital, goal - capital) + 1)
        }
        for capital in range(goal + 1)
    }
    return MDP.from_table(table, gamma=1.0, start=goal // 2)


def random_walk(n: int = 19, *, left_reward: float = -1.0) -> MDP:
    """Example 7.1. From the middle of states 1 to `n`, the one action goes either way by chance.

    The walk ends in state 0 with `left_reward`, or in state n + 1 with 1. Example 6.2 is
    `random_walk(5, left_reward=0)`.
    """
    n = checks.integer("n", n, 1, 1_000_000)
    prizes = {0: checks.number("left_reward", left_reward), n + 1: 1.0}
    table = {
        s: {"walk": [(0.5, reached, prizes.get(reached, 0.0), False) for reached in (s - 1, s + 1)]}
        for s in range(1, n + 1)
    }
    return MDP.from_table(table, gamma=1.0, start=(n + 1) // 2)


def maximization_bias(n_bets: int = 10, *, mean: float = -0.1, deviation: float = 1.0) -> MDP:
    """Example 6.7. From A, "right" ends at once and "left" leads to B, both for nothing.

    In B, each of the actions "bet 1", "bet 2" and so on ends with a Gaussian reward.
    """
    bets = [f"bet {i + 1}" for i in range(checks.integer("n_bets", n_bets, 1, 1_000_000))]
    table = {
        "A": {"left": [(1.0, "B", 0.0, False)], "right": [(1.0, "end", 0.0, True)]},
        "B": {bet: [(1.0, "end", checks.number("mean", mean), True)] for bet in bets},
    }
    mdp = MDP.from_table(table, gamma=1.0, start="A")
    deviations = np.array([0.0, 0.0] + [checks.number("deviation", deviation, 0)] * len(bets))
    return attrs.evolve(mdp, entries=mdp.entries._replace(reward_deviations=deviations))
