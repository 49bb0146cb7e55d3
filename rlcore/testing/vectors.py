"""Exact keys, updates and runs as JSON, for ports to other languages. See docs/porting.md."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import numpy as np

from rlcore import random
from rlcore.agents import Agent
from rlcore.agents.catalog import (
    DoubleExpectedSarsa,
    DoubleQ,
    DynaQ,
    ExpectedSarsa,
    MonteCarlo,
    QLearning,
    Sarsa,
)
from rlcore.agents.state import init, update
from rlcore.arrays import Floats
from rlcore.mdp import MDP, step
from rlcore.policies import EpsilonGreedy, Greedy, Softmax
from rlcore.problems.text import PathLike
from rlcore.random import Key, draws
from rlcore.schedules import ByVisits, Exponential, Linear
from rlcore.storage.atomic import replacing
from rlcore.storage.settings import encode
from rlcore.testing.rules import NEXT_VALUES
from rlcore.testing.worlds import tangle
from rlcore.training import Run, train

Json: TypeAlias = dict[str, Any]

_EXPLORING = EpsilonGreedy(0.3)


def write_vectors(out: PathLike) -> list[Path]:
    """Write keys.json, updates.json and runs.json into a folder, and return their paths."""
    Path(out).mkdir(parents=True, exist_ok=True)
    files = {"keys": _keys, "updates": _updates, "runs": _runs}
    paths = [Path(out, f"{name}.json") for name in files]
    for path, cases in zip(paths, files.values(), strict=True):
        lines = ",\n".join(json.dumps(case, allow_nan=False) for case in cases())
        with replacing(path) as file:
            head = f'"generator_version": {draws.GENERATOR_VERSION}'
            file.write(f'{{{head}, "cases": [\n{lines}\n]}}\n'.encode())
    return paths


def _hex(key: Key) -> str:
    """Many readers of JSON would round a 64-bit number."""
    return f"{key.bits:016x}"


def _tables(tables: Floats) -> Any:
    return np.where(np.isneginf(tables), "-inf", tables.astype(object)).tolist()


def _keys() -> Iterator[Json]:
    for seed in [*range(12), 2**32, 2**63, 2**64 - 1]:
        key = random.key(seed)
        yield {
            "seed": str(seed),
            "key": _hex(key),
            "split": [_hex(child) for child in random.split(key, 3)],
            "fold_in": {i: _hex(random.fold_in(key, i)) for i in (0, 1, 2**40)},
            "uniform": random.uniform(key),
            "below": {n: draws.below(key.bits, n) for n in (2, 1000)},
            "randint": {n: str(random.randint(key, n)) for n in (6, 2**63 + 1)},
            "normal": draws.normal(key.bits),
        }


def _updates() -> Iterator[Json]:
    mdp = tangle(deterministic=False)
    for rule in NEXT_VALUES:
        agent = rule(alpha=0.3, behavior=_EXPLORING)
        for i, (s, a) in enumerate(np.argwhere(mdp.legal).tolist() * 2):
            table_key, world_key, key = random.split(random.key(i), 3)
            q = _tied_values(table_key, rule.n_tables, *mdp.legal.shape)
            before = init(attrs.evolve(agent, initial_q=q), mdp, table_key)
            t = step(mdp, s, a, world_key)
            given = None if i % 3 else int(mdp.legal[t.next_state].argmax())
            t = attrs.evolve(t, truncated=i % 4 == 0, next_action=given)
            yield {
                "agent": encode(agent, "agent", {}),
                "gamma": mdp.gamma,
                "before": _tables(before.tables),
                "transition": attrs.asdict(t),
                "key": _hex(key),
                "after": _tables(update(before, t, key).tables),
            }


def _tied_values(key: Key, *shape: int) -> Floats:
    keys = random.split(key, int(np.prod(shape)))
    return np.reshape([random.randint(each, 3) * 0.7 - 1.1 for each in keys], shape)


def _agents() -> list[Agent]:
    """With no noise, ties are common."""
    plain: Json = {"alpha": 0.3, "behavior": _EXPLORING}
    noisy: Json = {**plain, "initial_q": -1.0, "initial_noise": 0.5}
    return [
        QLearning(**plain),
        Sarsa(**noisy),
        ExpectedSarsa(**noisy),
        ExpectedSarsa(**plain, target=Greedy()),
        DoubleQ(**noisy),
        DoubleExpectedSarsa(**plain),
        MonteCarlo(behavior=_EXPLORING),
        DynaQ(DoubleQ(**noisy), planning_steps=10),
        DynaQ(Sarsa(**plain), planning_steps=3),
        ExpectedSarsa(alpha=Exponential(0.9, 0.1, 50), behavior=Softmax(0.7)),
        QLearning(alpha=Linear(0.9, 0.1, 150), behavior=EpsilonGreedy(ByVisits(0.6))),
        DynaQ(DoubleExpectedSarsa(alpha=ByVisits(), behavior=EpsilonGreedy(ByVisits(0.3)))),
        DynaQ(Sarsa(alpha=Linear(0.9, 0.1, 150), behavior=EpsilonGreedy(ByVisits(0.3)))),
    ]


def _problems() -> list[MDP]:
    slippery = tangle(deterministic=False)
    deviations = np.arange(len(slippery.entries.rewards)) % 2 / 2
    entries = slippery.entries._replace(reward_deviations=deviations)
    noisy = MDP(entries, slippery.n_actions, slippery.gamma, slippery.start)
    return [tangle(deterministic=True), slippery, noisy]


def _runs() -> Iterator[Json]:
    for mdp in _problems():
        for seed, agent in enumerate(_agents()):
            key, limit = random.key(seed), 7
            runs = [
                train(agent, mdp, key, steps=n, max_episode_steps=limit) for n in (0, 1, 8, 200)
            ]
            yield {
                "agent": encode(agent, "agent", {}),
                "problem": _problem(mdp),
                "key": _hex(key),
                "max_episode_steps": limit,
                "results": [_result(run) for run in runs],
            }


def _problem(mdp: MDP) -> Json:
    deviations = iter(mdp.entries.reward_deviations.tolist())
    outcomes = [
        [
            [[*row, next(deviations, 0.0)] for row in mdp.outcomes(s, a)]
            for a in range(mdp.n_actions)
        ]
        for s in range(mdp.n_states)
    ]
    return {"gamma": mdp.gamma, "start": np.asarray(mdp.start).tolist(), "outcomes": outcomes}


def _result(run: Run) -> Json:
    return {
        "steps": run.steps,
        "total_reward": run.total_reward,
        "episode_lengths": run.episode_lengths.tolist(),
        "episode_returns": run.episode_returns.tolist(),
        "tables": _tables(run.state.tables),
        "digest": run.digest,
    }
