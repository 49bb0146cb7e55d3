"""Made-up experience, and the plain-Python table on which the book's pseudocode learns from it."""

import math
import random
from collections import Counter
from typing import NamedTuple

import attrs
import numpy as np
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.agents.state.agent_state import to_arrays
from rlcore.agents.state.restoring import restore

KEY = rl.key(0)
LEGAL = np.array([[1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0], [0, 0, 1], [0, 0, 0]], bool)
LIVE, END = range(5), 5


class Walk(NamedTuple):
    spec: rl.Spec
    initial_q: np.ndarray
    episodes: list  # Of lists of transitions. The last is unfinished.


def walk(seed, steps=60):
    """Few states, so that pairs repeat, and round numbers, so that values tie."""
    rng = random.Random(seed)
    spec = rl.Spec(6, 3, rng.choice([0.5, 0.9, 1.0]), legal=LEGAL, terminal=[END])
    initial_q = np.array([[rng.choice([-2.0, 1.0, 1.0]) for _ in range(3)] for _ in range(6)])

    def pair():
        s = rng.choice(LIVE)
        return s, rng.choice(np.flatnonzero(LEGAL[s]).tolist())

    episodes, (s, a) = [[]], pair()
    for _ in range(steps):
        (following, next_action), luck = pair(), rng.random()
        reward = rng.choice([0.0, -1.0, 2.0, rng.uniform(-3, 3)])
        following = END if luck < 0.03 else following
        t = rl.Transition(s, a, reward, following, luck < 0.08, 0.06 < luck < 0.15, next_action)
        episodes[-1].append(t)
        if t.done:
            episodes.append([])
        s, a = pair() if t.done else (following, next_action)
    return Walk(spec, initial_q, episodes)


class BookTable:
    """Q as dicts that hold only legal actions, with the counts that schedules need."""

    def __init__(self, agent, spec):
        initial = np.broadcast_to(agent.initial_q, LEGAL.shape)
        self.q = [{a: float(initial[s, a]) for a in range(3) if LEGAL[s, a]} for s in range(6)]
        self.agent, self.gamma = agent, spec.gamma
        self.steps, self.updates, self.visits = 0, Counter(), Counter()

    def alpha(self, s, a):
        """The step size of a new update."""
        self.updates[s, a] += 1
        return self._rate(self.agent.alpha, self.updates[s, a])

    def greedy(self, s):
        best = [a for a, value in self.q[s].items() if value == max(self.q[s].values())]
        return {a: (a in best) / len(best) for a in self.q[s]}

    def behavior(self, s):
        policy = self.agent.behavior
        if isinstance(policy, rl.Softmax):
            weights = {a: math.exp(value / policy.temperature) for a, value in self.q[s].items()}
            return {a: weight / sum(weights.values()) for a, weight in weights.items()}
        epsilon = self._rate(policy.epsilon, self.visits[s] + 1)
        return {a: (1 - epsilon) * p + epsilon / len(self.q[s]) for a, p in self.greedy(s).items()}

    def array(self):
        return [[row.get(a, -math.inf if row else 0.0) for a in range(3)] for row in self.q]

    def _rate(self, rate, visits):
        if isinstance(rate, rl.Linear):
            return rate.start + (rate.end - rate.start) * min(1, self.steps / rate.steps)
        return visits**-rate.power if isinstance(rate, rl.ByVisits) else rate


def assert_follows(oracle, agent, walk):
    """`oracle(table, episode)` learns from an episode, and yields after each step."""
    state, table = rl.init(agent, walk.spec, KEY), BookTable(agent, walk.spec)
    for episode in walk.episodes:
        for t, _ in zip(episode, oracle(table, episode), strict=True):
            state = rl.update(state, t, KEY)
            assert_allclose(state.q, table.array(), rtol=1e-10, atol=1e-10)
            table.steps += 1
            table.visits[t.state] += 1
    assert restore(agent, walk.spec, to_arrays(state)) == state


def learned(agent, spec, transitions):
    state = rl.init(agent, spec, KEY)
    for t in transitions:
        state = rl.update(state, t, KEY)
    return state


def line(rewards, **ending):
    """Action 0 from state 0 to 1 to 2 and so on, with these flags on the last step."""
    steps = [rl.Transition(s, 0, reward, s + 1) for s, reward in enumerate(rewards)]
    return [*steps[:-1], attrs.evolve(steps[-1], **ending)]


def assert_same_run(agent, other, mdp, key):
    first, second = (rl.train(x, mdp, key, steps=150, max_episode_steps=20) for x in (agent, other))
    assert first.state.q.tobytes() == second.state.q.tobytes()
    assert first.position == second.position
