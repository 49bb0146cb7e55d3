"""Live Gymnasium environments, their tables, and growing tables."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import gymnasium

import rlcore as rl

from .report import Row, best_time

KEY, GAMMA = rl.key(0), 0.99
LIVE_STEPS, COMPILED_STEPS = 30_000, 10_000_000


def rows() -> Iterator[Row]:
    for name in "FrozenLake-v1", "CliffWalking-v1", "Taxi-v4", "Blackjack-v1":
        yield _live(name)
    yield _taxi()
    yield from _growing(100_000, 1000, 0.0)
    yield from _growing(100_000, 100_000, 0.0)
    yield from _growing(1_000_000, 1_000_000, 0.5)


def _micros(job: Callable[[], object], steps: int) -> float:
    return best_time(job, clock=time.process_time) / steps * 1e6


def _live(name: str) -> Row:
    """Both sides act at random, so that they reset equally often."""
    env, agent = gymnasium.make(name), rl.QLearning(behavior=rl.EpsilonGreedy(1.0))
    actions = random.Random(0).choices(range(env.action_space.n), k=LIVE_STEPS)

    def step_alone() -> None:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    train = partial(rl.gym.train, agent, env, KEY, gamma=GAMMA, steps=LIVE_STEPS)
    ours, alone = (_micros(job, LIVE_STEPS) for job in (train, step_alone))
    return Row(f"gym.train, a step of {name}", ours, "the env alone", alone, "µs", within=1.5)


def _taxi() -> Row:
    env = gymnasium.make("Taxi-v4")

    def train() -> None:
        mdp = rl.gym.from_env(env, gamma=GAMMA)
        rl.train(rl.QLearning(), mdp, KEY, steps=COMPILED_STEPS, max_episode_steps=200)

    ours, plain = _micros(train, COMPILED_STEPS), _micros(partial(_plain_loop, env), LIVE_STEPS)
    case = "train(from_env(Taxi)), a step"
    return Row(case, ours, "plain Python on the live env", plain, "µs", faster=500)


def _plain_loop(env: Any) -> None:
    """Q-learning with the same settings, on lists, which Python reads faster than arrays."""
    rng, n_actions = random.Random(0), int(env.action_space.n)
    q = [[0.0] * n_actions for _ in range(env.observation_space.n)]
    s, _ = env.reset(seed=0)
    for _ in range(LIVE_STEPS):
        row = q[s]
        a = rng.randrange(n_actions) if rng.random() < 0.1 else row.index(max(row))
        s, reward, terminated, truncated, _ = env.step(a)
        row[a] += 0.1 * (reward + (0.0 if terminated else GAMMA * max(q[s])) - row[a])
        if terminated or truncated:
            s, _ = env.reset()


def _growing(steps: int, n_states: int, noise: float) -> Iterator[Row]:
    """With as many states as steps, each step adds a row, which is the worst case."""
    agent, indices = rl.QLearning(initial_noise=noise), [i % n_states for i in range(steps)]

    def cost(size: int | None, states: Sequence[Any]) -> float:
        spec = rl.Spec(size, 4, GAMMA)
        _walk(agent, spec, states[:10])
        return min(_walk(agent, spec, states) for _ in range(max(1, 300_000 // steps)))

    fixed = cost(n_states, indices)
    for kind, states in ("int", indices), ("tuple", [divmod(i, 1000) for i in indices]):
        case = f"a step on a growing table: {n_states:,} {kind} labels, noise {noise}"
        yield Row(case, cost(None, states), "a fixed table", fixed, "µs", within=2)


def _walk(agent: rl.Agent, spec: rl.Spec, states: Sequence[Any]) -> float:
    """Microseconds for each `act` and `update`."""
    began = time.process_time()
    agent_state, s = rl.init(agent, spec, KEY), states[0]
    for following in states:
        transition = rl.Transition(s, rl.act(agent_state, s, KEY), -1.0, following)
        agent_state, s = rl.update(agent_state, transition, KEY), following
    return (time.process_time() - began) / len(states) * 1e6
