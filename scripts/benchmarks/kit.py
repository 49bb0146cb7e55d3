"""How long a check takes, with the function's own time included."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

import rlcore as rl

from .report import Row, best_time


def epsilon_greedy(row, epsilon, *, right=True):
    best = row == row.max()
    return epsilon / len(row) + (1 - epsilon) * best / (best.sum() if right else 1)


def q_learning(q, t, alpha, gamma, epsilon, *, right=True):
    ahead = 0 if (t.terminated if right else t.done) else q[t.next_state].max()
    q[t.state, t.action] += alpha * (t.reward + gamma * ahead - q[t.state, t.action])
    return q


def double_expected_sarsa(q, t, alpha, gamma, epsilon, *, right=True):
    ahead = epsilon_greedy(q[1, t.next_state], epsilon, right=right) @ q[0, t.next_state]
    target = t.reward + gamma * ahead * (not t.terminated)
    q[1, t.state, t.action] += alpha * (target - q[1, t.state, t.action])
    return q


def value_iteration(P, R, gamma, *, right=True):
    v = np.zeros(len(P))
    for _ in range(10**6 if right else 5000):
        v, last = (R + gamma * P @ v).max(axis=1), v
        if abs(v - last).max() < 1e-10:
            break
    return v


def _expect(right, check, fn, *rest):
    try:
        check(functools.partial(fn, right=right), *rest)
    except rl.testing.Mismatch:
        if right:
            raise
    else:
        assert right, "a wrong function passed"


def rows() -> Iterator[Row]:
    kit = rl.testing
    for case in [
        (kit.check_update, q_learning, rl.QLearning),
        (kit.check_update, double_expected_sarsa, rl.DoubleExpectedSarsa),
        (kit.check_policy, epsilon_greedy),
        (kit.check_planner, value_iteration),
    ]:
        for right, verdict, limit in (True, "passing", 2), (False, "failing", 5):
            seconds = best_time(functools.partial(_expect, right, *case))
            name = f"{case[0].__name__}, {case[1].__name__}, {verdict}"
            yield Row(name, seconds, "the limit", limit, within=1)
    seconds = best_time(lambda: kit.check_agent(rl.DynaQ(rl.DoubleQ())))
    yield Row("check_agent, Dyna-Q, passing", seconds, "the limit", 2, within=1)
