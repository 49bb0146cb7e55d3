"""The few numbers that say how a run went."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.training import Result, Run

RECENT = 100  # Episodes.


def start_value(run: Run) -> float:
    """The agent's mean value of the state in which an episode begins."""
    start: Any = run.problem.phases[0].start
    possible = np.flatnonzero(start)
    return float((start[possible] * run.state.v[possible]).sum())


def summary(result: Result, value: float) -> dict[str, Any]:
    lengths, returns = result.episode_lengths[-RECENT:], result.episode_returns[-RECENT:]
    return {
        "episodes": result.episodes,
        "steps": result.steps,
        "total_reward": result.total_reward,
        "recent_length": float(lengths.mean()) if result.episodes else None,
        "recent_return": float(returns.mean()) if result.episodes else None,
        "start_value": value,
        "digest": result.digest,
    }
