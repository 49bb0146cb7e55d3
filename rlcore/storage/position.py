"""How far a saved run had come, checked before the compiled loop goes on from there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Array
from rlcore.mdp import Spec
from rlcore.training import Run
from rlcore.training.episode_log import EpisodeLog
from rlcore.training.loop import Position


def encode_position(run: Run, arrays: dict[str, Array]) -> dict[str, Any]:
    arrays |= {"episode_lengths": run.episode_lengths, "episode_returns": run.episode_returns}
    at = run.position
    episode = {"state": at.state, "length": at.length, "return": at.return_}
    totals = {"steps": at.steps, "episodes": at.episodes, "total_reward": at.total_reward}
    return {**totals, "episode": episode}


def decode_position(
    data: Mapping[str, Any], arrays: Mapping[str, Array], spec: Spec, max_episode_steps: int | None
) -> tuple[Position, EpisodeLog]:
    episode, longest = data["episode"], max_episode_steps or checks.MOST
    at = Position(
        steps=checks.integer("steps", data["steps"]),
        episodes=checks.integer("episodes", data["episodes"]),
        total_reward=_sum("total_reward", data["total_reward"]),
        state=checks.index("the episode's state", episode["state"], len(spec.legal)),
        length=checks.index("the episode's length", episode["length"], longest),
        return_=_sum("the episode's return", episode["return"]),
    )
    if spec.terminal[at.state] if at.length else (at.state or at.return_):
        raise ValueError(f"an episode cannot stand in state {at.state} after {at.length} steps")
    lengths, returns = arrays["episode_lengths"], arrays["episode_returns"]
    for log, dtype in (lengths, np.int64), (returns, np.float64):
        if log.dtype != dtype or log.shape != (at.episodes,):
            raise ValueError(f"the log of {at.episodes:,} episodes is {log.dtype} {log.shape}")
    possible = (lengths >= 1) & (lengths <= min(longest, at.steps))
    if not possible.all() or int(lengths.sum()) + at.length != at.steps:
        raise ValueError(f"the episodes' lengths do not make up {at.steps:,} steps")
    return at, EpisodeLog().extended(lengths, returns)


def _sum(name: str, value: Any) -> float:
    """A sum of rewards may be larger than any one reward may be."""
    if not isinstance(value, float):
        raise TypeError(f"{name} must be a float, not {checks.describe(value)}")
    return value
