"""The few numbers that say how a run went."""

from __future__ import annotations

from typing import Any

from rlcore.training import Result

RECENT = 100  # Episodes.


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
