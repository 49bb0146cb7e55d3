"""Digests that rlcore itself recorded: they show that a run is unchanged, not that it is right.

`python -m tests.test_recorded_digests` records those that are missing, and changes no other. If a
run is meant to change, delete its line from the data first.
"""

import json
from pathlib import Path

import attrs
import pytest

import rlcore as rl
from rlcore.agents import AGENTS
from rlcore.testing.worlds import tangle

DATA = Path(__file__).with_name("recorded_digests.json")
CASES = [f"{name}, {world}" for name in AGENTS for world in ("deterministic", "stochastic")]


def recorded():
    return json.loads(DATA.read_text(encoding="utf-8"))


def digest(case):
    name, world = case.split(", ")
    cls, settings = AGENTS[name], {"behavior": rl.EpsilonGreedy(0.3), "initial_noise": 0.5}
    wraps = "learner" in attrs.fields_dict(cls)
    agent = cls(rl.QLearning(**settings)) if wraps else cls(**settings)
    problem = tangle(12, deterministic=world == "deterministic")
    return rl.train(agent, problem, rl.key(0), steps=1000, max_episode_steps=20).digest


@pytest.mark.parametrize("case", CASES)
def test_a_seeds_run_has_its_recorded_digest(case):
    assert case in recorded(), "record it with: python -m tests.test_recorded_digests"
    assert digest(case) == recorded()[case]


def test_every_recorded_digest_is_of_an_agent_in_the_catalog():
    assert recorded().keys() <= set(CASES)


if __name__ == "__main__":
    known = recorded() if DATA.exists() else {}
    digests = {case: known.get(case) or digest(case) for case in CASES}
    DATA.write_text(json.dumps(digests, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    print(f"Recorded {len(digests.keys() - known.keys())} digests in {DATA}.")
