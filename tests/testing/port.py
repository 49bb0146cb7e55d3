"""A second implementation, which follows docs/porting.md and imports nothing from rlcore."""

import hashlib
import math
import struct
from collections import Counter
from itertools import accumulate, count

WORD = 2**64
G = 0x9E3779B97F4A7C15
HIGH, LOW = 0.693145751953125, 1.4286068203094173e-06
LN2 = HIGH + LOW


def mix(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


def fold_in(k, i):
    return mix((k + (i + 1) * G) % WORD)


def child(k, i):
    return mix((k - (i + 1) * G) % WORD)


def stir(k):
    p = k * G % WORD
    return p ^ p >> 32


def uniform(k):
    return (k >> 11) / 2**53


def below(k, n):
    return k % 2**32 * n >> 32


def first_past(threshold, weights, otherwise):
    return next((i for i, part in enumerate(accumulate(weights)) if part > threshold), otherwise)


def pick(k, ps):
    return first_past(uniform(k), ps, len(ps) - 1)


def randint(k, n):
    while k * n % WORD < WORD % n:
        k = child(k, 2**32)
    return k * n // WORD


def normal(k):
    for i in count(0, 2):
        x, y = (2 * uniform(fold_in(k, j)) - 1 for j in (i, i + 1))
        if 0 < (s := x * x + y * y) < 1:
            return x * math.sqrt(-2 * log(s) / s)


def total(numbers):
    """From Python 3.12, `sum` compensates for rounding."""
    return list(accumulate(numbers, initial=0.0))[-1]


def horner(cs, x):
    return list(accumulate(cs, lambda so_far, c: so_far * x + c, initial=0.0))[-1]


def exp(x):
    if x < -700:
        return 0.0
    n = math.floor(0.5 - x / LN2)
    series = [1 / math.factorial(i) for i in reversed(range(14))]
    return horner(series, (x + n * HIGH) + n * LOW) * 2.0**-n


def log(x):
    m, e = x, 0
    while not 0.75 <= m < 1.5:
        m, e = (m * 2, e - 1) if m < 0.75 else (m / 2, e + 1)
    z = (m - 1) / (m + 1)
    return e * HIGH + (z * horner([2 / i for i in range(21, 0, -2)], z * z) + e * LOW)


def opened(setting):
    return setting["class"].removeprefix("rlcore."), setting["settings"]


def scheduled(rate, t, n):
    if isinstance(rate, float):
        return rate
    name, s = opened(rate)
    if name == "ByVisits":
        return 1 / (n + 1) if s["power"] == 1 else exp(-s["power"] * log(n + 1))
    start, end = s["start"], s["end"]
    if name == "Linear":
        return end if t >= s["steps"] else start + (end - start) * (t / s["steps"])
    w = exp(-LN2 * (t / s["half_life"]))
    return w * start + (1 - w) * end


def legal(row):
    return [a for a, value in enumerate(row) if value > -math.inf]


def first_best(row):
    return row.index(max(row))


class EpsilonGreedy:
    def __init__(self, epsilon):
        self.epsilon = epsilon

    def choose(self, row, k):
        if uniform(k) < self.epsilon:
            a, allowed = below(k, len(row)), legal(row)
            return a if a in allowed else allowed[below(fold_in(k, 0), len(allowed))]
        choice, ties = 0, 1
        for a in range(1, len(row)):
            if row[a] > row[choice]:
                choice, ties = a, 1
            elif row[a] == row[choice]:
                ties += 1
                if below(fold_in(k, a), ties) == 0:
                    choice = a
        return choice

    def expect(self, chooser, judge):
        best = [a for a, value in enumerate(chooser) if value == max(chooser)]
        g = judge[best[0]]
        greedy = g + total(judge[a] - g for a in best) / len(best)
        mean = total(judge[a] for a in legal(chooser)) / len(legal(chooser))
        return (1 - self.epsilon) * greedy + self.epsilon * mean


class Softmax:
    def __init__(self, temperature):
        self.temperature = temperature

    def chances(self, row):
        gaps, heat = [value - max(row) for value in row], self.temperature
        w = [0.0 if gap < -700 * heat else exp(gap / heat) for gap in gaps]
        return [each / total(w) for each in w]

    def choose(self, row, k):
        return first_past(uniform(k), self.chances(row), first_best(row))

    def expect(self, chooser, judge):
        return total(p * x for p, x in zip(self.chances(chooser), judge, strict=True) if p > 0)


class Agent:
    def __init__(self, agent, gamma, deterministic=False):
        self.name, self.settings = opened(agent)
        self.planning_steps = self.settings.get("planning_steps", 0)
        if self.name == "DynaQ":
            self.name, self.settings = opened(self.settings["learner"])
        self.gamma, self.deterministic = gamma, deterministic
        self.t, self.visits = 0, Counter()
        self.Q, self.promise, self.legs, self.model = [], {}, {}, {}

    def begin(self, outcomes, k):
        def entry(i, s, a):
            if not outcomes[s][a]:
                return -math.inf if any(outcomes[s]) else 0.0
            u = uniform(fold_in(fold_in(k, s), i * len(outcomes[s]) + a))
            return self.settings["initial_q"] + self.settings["initial_noise"] * (2 * u - 1)

        self.Q = [
            [[entry(i, s, a) for a in range(len(row))] for s, row in enumerate(outcomes)]
            for i in range(2 if self.name.startswith("Double") else 1)
        ]

    def policy(self, s, role="behavior"):
        name, settings = opened(self.settings[role] or self.settings["behavior"])
        if name == "Softmax":
            return Softmax(settings["temperature"])
        return EpsilonGreedy(scheduled(settings.get("epsilon", 0.0), self.t, self.visits[s]))

    def act(self, s, k):
        if s in self.promise:
            return self.promise[s]
        row = [(x + y) / 2 for x, y in zip(self.Q[0][s], self.Q[-1][s], strict=True)]
        return self.policy(s).choose(row, k)

    def update(self, k, s, a, r, s2, terminated, truncated, a2=None):
        if self.name == "MonteCarlo":
            self.monte_carlo(s, a, r, s2, terminated, truncated)
        else:
            a2 = self.learn(child(k, 0), s, a, r, s2, terminated, a2, real=True)
            self.promise = (
                {s2: a2} if self.name == "Sarsa" and not (terminated or truncated) else {}
            )
        self.t += 1
        self.visits[s] += 1
        self.store(s, a, r, s2, terminated)
        self.plan(child(k, 1))

    def move(self, i, s, a, target, real):
        alpha, n = self.settings["alpha"], self.visits[i, s, a]
        alpha = 1 / (n + 1) if alpha is None else scheduled(alpha, self.t, n)
        self.Q[i][s][a] += alpha * (target - self.Q[i][s][a])
        self.visits[i, s, a] += real

    def learn(self, k, s, a, r, s2, terminated, a2=None, real=False):
        i = below(k, 2) if len(self.Q) == 2 else 0
        own, other = self.Q[i][s2], self.Q[len(self.Q) - 1 - i][s2]
        if self.name == "Sarsa":
            a2 = self.policy(s2).choose(own, k) if a2 is None else a2
            v = own[a2]
        elif self.name.endswith("ExpectedSarsa"):
            v = self.policy(s2, "target").expect(own, other)
        else:
            v = other[first_best(own)]
        self.move(i, s, a, r if terminated else r + self.gamma * v, real)
        return a2

    def monte_carlo(self, s, a, r, s2, terminated, truncated):
        self.legs.setdefault((s, a), [0.0, 1.0])
        leg = list(self.legs.values())[-1]
        leg[:] = leg[0] + leg[1] * r, leg[1] * self.gamma if leg[1] > 1e-290 else 0.0
        if terminated or truncated:
            g = 0.0 if terminated else self.policy(s2).expect(self.Q[0][s2], self.Q[0][s2])
            while self.legs:
                pair, (reward, discount) = self.legs.popitem()
                g = reward + discount * g
                self.move(0, *pair, g, real=True)

    def store(self, s, a, r, s2, terminated):
        outcomes = self.model.setdefault(s, {}).setdefault(a, {})
        if self.deterministic:
            outcomes.clear()
        n, mean = outcomes.get((s2, terminated), (0, 0.0))
        outcomes[s2, terminated] = n + 1, mean + (r - mean) / (n + 1)

    def plan(self, k):
        for i in range(self.planning_steps):
            p = fold_in(k, i)
            s = list(self.model)[below(p, len(self.model))]
            a = list(self.model[s])[below(p >> 32, len(self.model[s]))]
            outcomes = list(reversed(self.model[s][a].items()))
            counts = [n for _, (n, _) in outcomes]
            ticket = math.floor(uniform(fold_in(p, 0)) * sum(counts))
            (s2, terminated), (_, r) = outcomes[first_past(ticket, counts, -1)]
            self.learn(stir(p), s, a, r, s2, terminated)


def run(agent, problem, key, max_episode_steps, steps):
    outcomes, starts = problem["outcomes"], {s: p for s, p in enumerate(problem["start"]) if p > 0}
    lists = [each for row in outcomes for each in row if each]
    agent = Agent(agent, problem["gamma"], all(len(x) == 1 and x[0][4] == 0 for x in lists))
    agent.begin(outcomes, child(key, 0))
    episodes = [[]]
    for t in range(steps):
        if not episodes[-1]:
            s = list(starts)[pick(fold_in(child(key, 1), len(episodes) - 1), [*starts.values()])]
        k = fold_in(child(key, 2), t)
        a = agent.act(s, child(k, 0))
        number = pick(child(k, 1), [outcome[0] for outcome in outcomes[s][a]])
        _, s2, r, terminated, deviation = outcomes[s][a][number]
        if deviation > 0:
            r += deviation * normal(child(k, 1))
        episodes[-1].append(r)
        truncated = len(episodes[-1]) == max_episode_steps
        agent.update(child(k, 2), s, a, r, s2, terminated, truncated)
        s = s2
        if terminated or truncated:
            episodes.append([])
    result = {
        "steps": steps,
        "total_reward": total(r for episode in episodes for r in episode),
        "episode_lengths": [len(episode) for episode in episodes[:-1]],
        "episode_returns": [total(episode) for episode in episodes[:-1]],
        "tables": agent.Q,
    }
    return result | {"digest": digest(key, *result.values())}


def digest(key, steps, total_reward, lengths, returns, tables):
    def words(*integers):
        return struct.pack(f"<{len(integers)}q", *integers)

    def doubles(*numbers):
        return struct.pack(f"<{len(numbers)}d", *(x or 0.0 for x in numbers))

    pieces = [
        b"t" + words(6),
        f"i{key};i{steps};".encode(),
        b"f" + doubles(total_reward),
        b"I" + words(1, len(lengths), *lengths),
        b"F" + words(1, len(returns)) + doubles(*returns),
        b"F" + words(3, len(tables), len(tables[0]), len(tables[0][0])),
        doubles(*(x for table in tables for row in table for x in row)),
    ]
    return hashlib.sha256(b"".join(pieces)).hexdigest()
