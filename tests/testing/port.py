"""A port of generator version 1, in plain Python.

It is written from docs/porting.md alone and imports nothing from rlcore. `key_outputs`,
`update_outputs` and `run_outputs` each take a case of a vector file, with "-inf" already
replaced by the float, and return that case's outputs.
"""

import hashlib
import math
import struct
from collections import Counter
from functools import reduce
from itertools import accumulate

__all__ = ["key_outputs", "run_outputs", "update_outputs"]

WORD = 2**64
G = 0x9E3779B97F4A7C15
HIGH = 0.693145751953125
LOW = 1.4286068203094173e-06
LN2 = HIGH + LOW
EXP_TERMS = [1 / math.factorial(n) for n in range(13, -1, -1)]
LOG_TERMS = [2 / n for n in range(21, 0, -2)]


def mix(z):
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB % WORD
    return z ^ (z >> 31)


def fold_in(k, i):
    return mix((k + (i + 1) * G) % WORD)


def child(k, i):
    return mix((k - (i + 1) * G) % WORD)


def stir(k):
    p = k * G % WORD
    return p ^ (p >> 32)


def uniform(k):
    return (k >> 11) * 2.0**-53


def below(k, n):
    return ((k & 0xFFFFFFFF) * n) >> 32


def first_above(weights, threshold, otherwise):
    return next((i for i, x in enumerate(accumulate(weights)) if x > threshold), otherwise)


def pick(k, ps):
    return first_above(ps, uniform(k), len(ps) - 1)


def randint(k, n):
    while k * n % WORD < WORD % n:
        k = child(k, 2**32)
    return k * n >> 64


def normal(k):
    i = 0
    while True:
        x = 2 * uniform(fold_in(k, i)) - 1
        y = 2 * uniform(fold_in(k, i + 1)) - 1
        s = x * x + y * y
        if 0 < s < 1:
            return x * math.sqrt(-2 * log(s) / s)
        i += 2


def add_up(xs):
    """Sum in order. The built-in `sum` compensates for rounding from Python 3.12 on."""
    return reduce(lambda total, x: total + x, xs, 0.0)


def horner(cs, x):
    return reduce(lambda total, c: total * x + c, cs, 0.0)


def exp(x):
    if x < -700:
        return 0.0
    n = math.floor(0.5 - x / LN2)
    return math.ldexp(horner(EXP_TERMS, (x + n * HIGH) + n * LOW), -n)


def log(x):
    m, e = math.frexp(x)
    if m < 0.75:
        m, e = 2 * m, e - 1
    z = (m - 1) / (m + 1)
    return e * HIGH + (z * horner(LOG_TERMS, z * z) + e * LOW)


def unpack(spec):
    return spec["class"].removeprefix("rlcore."), spec["settings"]


def scheduled(spec, t, n):
    if not isinstance(spec, dict):
        return spec
    name, settings = unpack(spec)
    if name == "ByVisits":
        power = settings["power"]
        return 1 / (n + 1) if power == 1 else exp(-power * log(n + 1))
    start, end = settings["start"], settings["end"]
    if name == "Linear":
        return end if t >= settings["steps"] else start + (end - start) * (t / settings["steps"])
    w = exp(-LN2 * (t / settings["half_life"]))
    return w * start + (1 - w) * end


def legal_actions(row):
    return [a for a, x in enumerate(row) if x > -math.inf]


def first_best(row):
    return row.index(max(row))


class EpsilonGreedy:
    def __init__(self, epsilon):
        self.epsilon = epsilon

    def choose(self, row, k):
        if uniform(k) < self.epsilon:
            a, legal = below(k, len(row)), legal_actions(row)
            return a if a in legal else legal[below(fold_in(k, 0), len(legal))]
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
        best = [judge[a] for a, x in enumerate(chooser) if x == max(chooser)]
        greedy = best[0] + add_up(x - best[0] for x in best) / len(best)
        legal = legal_actions(chooser)
        mean = add_up(judge[a] for a in legal) / len(legal)
        return (1 - self.epsilon) * greedy + self.epsilon * mean


class Softmax:
    def __init__(self, temperature):
        self.temperature = temperature

    def weights(self, row):
        gaps = [x - max(row) for x in row]
        return [0.0 if d < -700 * self.temperature else exp(d / self.temperature) for d in gaps]

    def ceilings(self, row):
        cs = [8 * self.temperature / (8 * self.temperature + (max(row) - x)) for x in row]
        for _ in range(3):
            cs = [c * c for c in cs]
        return cs

    def choose(self, row, k):
        ws, cs = self.weights(row), self.ceilings(row)
        for _ in range(64 * len(row)):
            u = uniform(k) * add_up(cs)
            for a, c in enumerate(cs):
                if u < c:
                    if row[a] == max(row) or u < ws[a]:
                        return a
                    break
                u -= c
            k = fold_in(k, 0)
        return first_best(row)

    def expect(self, chooser, judge):
        ws = self.weights(chooser)
        ps = [w / add_up(ws) for w in ws]
        return add_up(p * judge[a] for a, p in enumerate(ps) if p > 0)


class Model:
    """Dyna-Q's model. Dicts keep states, actions and outcomes in order of first occurrence."""

    def __init__(self, deterministic):
        self.deterministic = deterministic
        self.seen = {}

    def store(self, s, a, r, s2, terminated):
        outcomes = self.seen.setdefault(s, {}).setdefault(a, {})
        count, mean = outcomes.get((s2, terminated), (0, 0.0))
        mean = r if self.deterministic else mean + (r - mean) / (count + 1)
        outcomes[s2, terminated] = count + 1, mean

    def sample(self, p):
        s = list(self.seen)[below(p, len(self.seen))]
        a = list(self.seen[s])[below(p >> 32, len(self.seen[s]))]
        return s, a, *self.imagine(s, a, fold_in(p, 0))

    def imagine(self, s, a, k):
        outcomes = list(reversed(self.seen[s][a].items()))
        counts = [count for _, (count, _) in outcomes]
        ticket = math.floor(uniform(k) * sum(counts))
        (s2, terminated), (_, mean) = outcomes[first_above(counts, ticket, -1)]
        return mean, s2, terminated


class Agent:
    """Any of the agents. A step is `(s, a, r, s2, terminated)`."""

    def __init__(self, spec, gamma, deterministic=True):
        self.name, self.settings = unpack(spec)
        self.planning_steps = self.settings.get("planning_steps", 0)
        if self.name == "DynaQ":
            self.name, self.settings = unpack(self.settings["learner"])
        self.alpha = self.settings["alpha"]
        if self.alpha is None:
            self.alpha = {"class": "rlcore.ByVisits", "settings": {"power": 1}}
        self.gamma, self.model = gamma, Model(deterministic)
        self.tables, self.legs, self.promise = [], {}, {}
        self.t, self.visits, self.moves = 0, Counter(), Counter()

    def begin(self, outcomes, k):
        self.tables = [
            [self.first_row(actions, i, fold_in(k, s)) for s, actions in enumerate(outcomes)]
            for i in range(2 if self.name.startswith("Double") else 1)
        ]

    def first_row(self, actions, i, k):
        if not any(actions):
            return [0.0] * len(actions)
        q, noise = self.settings["initial_q"], self.settings["initial_noise"]
        return [
            q + noise * (2 * uniform(fold_in(k, i * len(actions) + a)) - 1) if legal else -math.inf
            for a, legal in enumerate(actions)
        ]

    def policy(self, s, role="behavior"):
        name, settings = unpack(self.settings.get(role) or self.settings["behavior"])
        if name == "Softmax":
            return Softmax(settings["temperature"])
        return EpsilonGreedy(scheduled(settings.get("epsilon", 0.0), self.t, self.visits[s]))

    def act(self, s, k):
        if s in self.promise:
            return self.promise[s]
        rows = [table[s] for table in self.tables]
        row = rows[0] if len(rows) == 1 else [(x + y) / 2 for x, y in zip(*rows, strict=True)]
        return self.policy(s).choose(row, k)

    def update(self, step, truncated, k, next_action=None):
        s, _, _, s2, terminated = step
        if self.name == "MonteCarlo":
            self.learn_legs(step, truncated)
        else:
            a2 = self.learn(step, child(k, 0), real=True, a2=next_action)
            self.promise = {} if a2 is None or terminated or truncated else {s2: a2}
        self.t += 1
        self.visits[s] += 1
        self.model.store(*step)
        for i in range(self.planning_steps):
            p = fold_in(child(k, 1), i)
            self.learn(self.model.sample(p), stir(p), real=False)

    def move(self, i, s, a, target, real):
        row = self.tables[i][s]
        row[a] += scheduled(self.alpha, self.t, self.moves[i, s, a]) * (target - row[a])
        self.moves[i, s, a] += real

    def learn(self, step, k, real, a2=None):
        """Make a one-step update, and return SARSA's next action if there is one."""
        s, a, r, s2, terminated = step
        i = below(k, len(self.tables))
        if self.name != "Sarsa" or terminated:
            a2 = None
        elif a2 is None:
            a2 = self.policy(s2).choose(self.tables[0][s2], k)
        self.move(i, s, a, r if terminated else r + self.gamma * self.value(i, s2, a2), real)
        return a2

    def value(self, i, s2, a2):
        chooser, judge = self.tables[i][s2], self.tables[-1 - i][s2]  # The same for one table.
        if self.name == "Sarsa":
            return judge[a2]
        if self.name in ("QLearning", "DoubleQ"):
            return judge[first_best(chooser)]
        return self.policy(s2, "target").expect(chooser, judge)

    def learn_legs(self, step, truncated):
        s, a, r, s2, terminated = step
        self.legs.setdefault((s, a), (0.0, 1.0))
        last, (reward, discount) = next(reversed(self.legs.items()))
        self.legs[last] = reward + discount * r, discount * self.gamma if discount > 1e-290 else 0.0
        if terminated or truncated:
            row = self.tables[0][s2]
            g = 0.0 if terminated else self.policy(s2).expect(row, row)
            while self.legs:
                pair, (reward, discount) = self.legs.popitem()
                g = reward + discount * g
                self.move(0, *pair, g, real=True)


def is_deterministic(problem):
    lists = [outcomes for actions in problem["outcomes"] for outcomes in actions]
    return all(len(outcomes) <= 1 and all(o[4] == 0 for o in outcomes) for outcomes in lists)


def reset(problem, k):
    states = [s for s, p in enumerate(problem["start"]) if p > 0]
    return states[pick(k, [problem["start"][s] for s in states])]


def take_step(problem, s, a, k):
    outcomes = problem["outcomes"][s][a]
    _, s2, r, terminated, deviation = outcomes[pick(k, [o[0] for o in outcomes])]
    return r + deviation * normal(k) if deviation > 0 else r, s2, terminated


def run(spec, problem, key, max_episode_steps, steps):
    agent = Agent(spec, problem["gamma"], is_deterministic(problem))
    agent.begin(problem["outcomes"], child(key, 0))
    rewards, episode, lengths, returns = [], [], [], []
    for t in range(steps):
        if not episode:
            s = reset(problem, fold_in(child(key, 1), len(lengths)))
        k = fold_in(child(key, 2), t)
        a = agent.act(s, child(k, 0))
        r, s2, terminated = take_step(problem, s, a, child(k, 1))
        rewards.append(r)
        episode.append(r)
        truncated = len(episode) == max_episode_steps
        agent.update((s, a, r, s2, terminated), truncated, child(k, 2))
        s = s2
        if terminated or truncated:
            lengths.append(len(episode))
            returns.append(add_up(episode))
            episode = []
    return add_up(rewards), lengths, returns, agent.tables


def encode_array(tag, shape, elements):
    code = "q" if tag == b"I" else "d"
    layout = f"<{1 + len(shape)}q{len(elements)}{code}"
    return tag + struct.pack(layout, len(shape), *shape, *(x + 0 for x in elements))


def digest(key, steps, total_reward, lengths, returns, tables):
    shape = len(tables), len(tables[0]), len(tables[0][0])
    items = [
        b"i%d;" % key,
        b"i%d;" % steps,
        b"f" + struct.pack("<d", total_reward + 0),  # Adding 0 turns -0.0 into 0.0.
        encode_array(b"I", [len(lengths)], lengths),
        encode_array(b"F", [len(returns)], returns),
        encode_array(b"F", shape, [x for table in tables for row in table for x in row]),
    ]
    return hashlib.sha256(b"t" + struct.pack("<q", len(items)) + b"".join(items)).hexdigest()


def key_outputs(case):
    """The outputs of a case of keys.json. The maps' own keys are inputs."""
    k = fold_in(int(case["seed"]), 0)
    return {
        "key": f"{k:016x}",
        "split": [f"{child(k, i):016x}" for i in range(3)],
        "fold_in": {i: f"{fold_in(k, int(i)):016x}" for i in case["fold_in"]},
        "uniform": uniform(k),
        "below": {n: below(k, int(n)) for n in case["below"]},
        "randint": {n: str(randint(k, int(n))) for n in case["randint"]},
        "normal": normal(k),
    }


def update_outputs(case):
    """The outputs of a case of updates.json."""
    agent, given = Agent(case["agent"], case["gamma"]), case["transition"]
    agent.tables = [[list(row) for row in table] for table in case["before"]]
    step = [given[name] for name in ("state", "action", "reward", "next_state", "terminated")]
    agent.update(step, given["truncated"], int(case["key"], 16), given["next_action"])
    return {"after": agent.tables}


def run_outputs(case):
    """The outputs of a case of runs.json. Each result's `steps` is an input."""
    key, results = int(case["key"], 16), []
    names = "steps", "total_reward", "episode_lengths", "episode_returns", "tables", "digest"
    for steps in (result["steps"] for result in case["results"]):
        values = steps, *run(case["agent"], case["problem"], key, case["max_episode_steps"], steps)
        results.append(dict(zip(names, (*values, digest(key, *values)), strict=True)))
    return {"results": results}
