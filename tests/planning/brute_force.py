"""An oracle in exact fractions, which tries every policy, and small problems to try it on."""

import math
import random
from fractions import Fraction
from itertools import product

import rlcore as rl


class NoValueError(Exception):
    """Some loop gains for ever, or its gains and losses cancel."""


def exact_row(mdp, s, chances):
    """The mean reward, the chance of each next state and the chance of ending."""
    reward, moves, total = Fraction(0), {}, sum(map(Fraction, chances.values()))
    for a, chance in chances.items():
        outcomes = mdp.outcomes(s, a)
        scale = Fraction(chance) / total / sum(Fraction(p) for p, *_ in outcomes)
        for p, reached, r, terminated in outcomes:
            reward += scale * Fraction(p) * Fraction(r)
            if not terminated:
                moves[reached] = moves.get(reached, 0) + scale * Fraction(p)
    return reward, moves, 1 - sum(moves.values())


def eliminate(rows):
    """Solve the equations with these augmented rows."""
    for i in range(len(rows)):
        pivot = next(j for j in range(i, len(rows)) if rows[j][i])
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [Fraction(x) / rows[i][i] for x in rows[i]]
        for j, row in enumerate(rows):
            if j != i and row[i]:
                rows[j] = [x - row[i] * y for x, y in zip(row, rows[i], strict=True)]
    return [row[-1] for row in rows]


def reachable(chain, s):
    seen = {s}
    while more := {t for u in seen for t in chain[u][1]} - seen:
        seen |= more
    return seen


def loop_value(chain, loop):
    """What it is worth to stay in a closed class for ever."""
    if not any(chain[s][0] for s in loop):
        return 0
    balance = [[chain[s][1].get(t, 0) - (s == t) for s in loop] + [0] for t in loop[1:]]
    shares = eliminate([*balance, [1] * (len(loop) + 1)])
    if sum(share * chain[s][0] for share, s in zip(shares, loop, strict=True)) >= 0:
        raise NoValueError
    return -math.inf


def chain_values(chain, gamma):
    states, known = range(len(chain)), {}
    if gamma == 1:
        reach = [reachable(chain, s) for s in states]
        for s in states:
            if all(s in reach[t] and not chain[t][2] for t in reach[s]):
                known[s] = loop_value(chain, sorted(reach[s]))
        known |= {s: -math.inf for s in states if any(known.get(t) for t in reach[s])}
    rest, gamma = [s for s in states if s not in known], Fraction(gamma)
    rows = [[(s == t) - gamma * chain[s][1].get(t, 0) for t in rest] + [chain[s][0]] for s in rest]
    known |= zip(rest, eliminate(rows), strict=True)
    return [known[s] for s in states]


def policy_values(mdp, policy):
    """Of (S,) actions or (S, A) probabilities."""

    def chances(s):
        if mdp.terminal[s]:
            return {}
        if policy.ndim == 1:
            return {int(policy[s]): 1}
        return {a: p for a, p in enumerate(policy[s].tolist()) if p}

    return chain_values([exact_row(mdp, s, chances(s)) for s in range(mdp.n_states)], mdp.gamma)


def optimal_values(mdp):
    options = [
        [exact_row(mdp, s, {a: 1}) for a in range(mdp.n_actions) if mdp.legal[s, a]] or [(0, {}, 1)]
        for s in range(mdp.n_states)
    ]
    everything = [chain_values(chain, mdp.gamma) for chain in product(*options)]
    return [max(values) for values in zip(*everything, strict=True)]


def assert_within(solution, truth):
    for ours, true in zip(solution.v.tolist(), truth, strict=True):
        if -math.inf in (ours, true):
            assert ours == true
        else:
            assert abs(Fraction(ours) - true) <= solution.error_bound


def assert_certified(mdp, solution, truth=None):
    assert_within(solution, truth or optimal_values(mdp))
    assert_within(solution, policy_values(mdp, solution.policy))


REWARDS = [0, 0, 0, -1], [0, 0, -1, -1, -2, 1], [-1], [0], [0, -0.1, -0.3, 0.2, -0.7]
SPLITS = [1], [1], [1], [0.5, 0.5], [1 / 3, 1 / 3, 1 / 3], [0.1, 0.9]


def awkward_mdp(seed, gamma, scale=1.0, splits=SPLITS):
    """Up to five states, rich in ties, self-loops, free loops and dead ends."""
    draw = random.Random(seed)
    n, rewards, ending = draw.randint(1, 5), draw.choice(REWARDS), draw.choice([0, 0.1, 0.3])

    def outcome(s, p):
        ends = draw.random() < ending
        reward = draw.choice([0, 1, 3, -1] if ends else rewards)
        return p, draw.choice([s, *range(n)]), reward * scale, ends

    def actions(s):
        legal = [a for a in range(3) if draw.random() < 0.6 or s == a == 0]
        return {a: [outcome(s, p) for p in draw.choice(splits)] for a in legal}

    return rl.MDP.from_table({s: actions(s) for s in range(n)}, gamma=gamma)
