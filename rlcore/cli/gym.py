"""What `--gym ID` stands for: the environment's table if it has one, or else the live thing."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator

import numpy as np

import rlcore as rl
from rlcore.cli.waiting import compiling

SAMPLED_STARTS = 1000


class LiveOnly(ValueError):
    """The environment has no table."""


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Gymnasium warns of an outdated ID before it raises, which would be a second message."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="gymnasium")
        yield


def table(env_id: str, gamma: float) -> rl.MDP:
    from rlcore import gym  # Without Gymnasium, this says what to install.

    try:
        with quiet(), compiling():
            return gym.from_env(env_id, gamma=gamma)
    except gym.NoTableError:
        raise LiveOnly(f"{env_id} has no table of transitions, so only train takes it") from None


def time_limit(env_id: str | None) -> int | None:
    with quiet():
        return None if env_id is None else rl.gym.time_limit(env_id)


def sampled_start_value(env_id: str, agent_state: rl.AgentState) -> float:
    """A live environment does not tell its starts' chances, so this is a mean over resets."""
    from rlcore.gym.envs import opened

    with quiet(), opened(env_id) as env:
        starts = [env.reset(seed=None if i else 0)[0] for i in range(SAMPLED_STARTS)]
    return float(np.mean([rl.q_values(agent_state, start).max() for start in starts]))
