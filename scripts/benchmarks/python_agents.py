"""Plain Python loops on lists, for the agents that no installable peer has."""

from __future__ import annotations

import heapq
import random
from collections import defaultdict

import numpy as np

from benchmarks.workloads import Problem

EPSILON, ALPHA, PLANNING_STEPS, THRESHOLD = 0.1, 0.3, 5, 1e-4


class Loop:
    """A deterministic problem as lists, and a table of values for it."""

    def __init__(self, problem: Problem, initial_q: float) -> None:
        self.successor = problem.transitions.indices.reshape(problem.rewards.shape).tolist()
        self.reward, self.terminal = problem.rewards.tolist(), problem.terminal.tolist()
        self.starts, self.gamma = np.flatnonzero(problem.start).tolist(), problem.gamma
        self.q = [[0.0 if end else initial_q] * problem.rewards.shape[1] for end in self.terminal]
        self.rng = random.Random(0)

    def act(self, state: int) -> tuple[int, float]:
        """An ε-greedy action with ties shared, and its chance."""
        row = self.q[state]
        best = max(row)
        ties = row.count(best)
        if self.rng.random() < EPSILON:
            action = int(self.rng.random() * len(row))
        elif ties == 1:
            action = row.index(best)
        else:
            action = self.rng.choice([a for a, value in enumerate(row) if value == best])
        return action, EPSILON / len(row) + ((1 - EPSILON) / ties if row[action] == best else 0.0)


def off_policy_monte_carlo(problem: Problem, initial_q: float, steps: int) -> int:
    """Sutton and Barto, section 5.7. Returns the number of episodes."""
    loop, episode, episodes = Loop(problem, initial_q), [], 0
    q, weights = loop.q, [[0.0] * len(row) for row in loop.q]
    state = loop.rng.choice(loop.starts)
    for _ in range(steps):
        action, chance = loop.act(state)
        episode.append((state, action, loop.reward[state][action], chance))
        state = loop.successor[state][action]
        if loop.terminal[state]:
            return_, weight = 0.0, 1.0
            for s, a, reward, chance in reversed(episode):
                return_ = reward + loop.gamma * return_
                weights[s][a] += weight
                q[s][a] += weight / weights[s][a] * (return_ - q[s][a])
                if q[s][a] < max(q[s]):
                    break
                weight /= chance * q[s].count(q[s][a])
            state, episode, episodes = loop.rng.choice(loop.starts), [], episodes + 1
    return episodes


def prioritized_sweeping(problem: Problem, initial_q: float, steps: int) -> int:
    """Section 8.4, with direct learning and requeueing as in rlcore. Returns the episodes."""
    loop, episodes = Loop(problem, initial_q), 0
    q, model, predecessors = loop.q, {}, defaultdict(set)
    heap: list[tuple[float, tuple[int, int]]] = []
    priorities: dict[tuple[int, int], float] = {}  # An entry of the heap that differs is stale.

    def error(pair: tuple[int, int]) -> float:
        reward, following = model[pair]
        return reward + loop.gamma * max(q[following]) - q[pair[0]][pair[1]]

    def rank(pair: tuple[int, int]) -> None:
        priority = -abs(error(pair))
        if priority >= -THRESHOLD:
            priorities.pop(pair, None)
        elif priorities.get(pair) != priority:
            priorities[pair] = priority
            heapq.heappush(heap, (priority, pair))

    def update(pair: tuple[int, int]) -> None:
        row, change = q[pair[0]], ALPHA * error(pair)
        before = max(row)
        row[pair[1]] += change
        rank(pair)
        if max(row) != before:
            for earlier in predecessors[pair[0]]:
                rank(earlier)

    state = loop.rng.choice(loop.starts)
    for _ in range(steps):
        action, _ = loop.act(state)
        pair, following = (state, action), loop.successor[state][action]
        model[pair] = loop.reward[state][action], following
        predecessors[following].add(pair)
        update(pair)
        planned = 0
        while heap and planned < PLANNING_STEPS:
            priority, pair = heapq.heappop(heap)
            if priorities.get(pair) == priority:
                del priorities[pair]
                update(pair)
                planned += 1
        episodes += loop.terminal[following]
        state = loop.rng.choice(loop.starts) if loop.terminal[following] else following
    return episodes
