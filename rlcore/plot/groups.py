"""Sort the runs that a caller passed by the names under which they are drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rlcore import checks
from rlcore.agents import Agent
from rlcore.training.run import Result


def named_runs(given: Any) -> dict[Any, Sequence[Any]]:
    """Lists of runs by name, from a run, a list, a mapping to either, or a Comparison."""
    given = getattr(given, "runs", given)
    if not isinstance(given, Mapping):
        return _by_agent(_listed(given))
    if not given:
        raise ValueError("there are no runs to draw")
    return {name: _listed(runs) for name, runs in given.items()}


def _listed(runs: Any) -> Sequence[Result]:
    runs = runs if isinstance(runs, list | tuple) else [runs]
    if not runs:
        raise ValueError("there are no runs to draw")
    for run in runs:
        if not isinstance(run, Result):
            raise TypeError(f"expected runs or a Comparison, not {checks.describe(run)}")
    return runs


def _by_agent(runs: Sequence[Result]) -> dict[Any, Sequence[Any]]:
    """Runs of equal agents are seeds of one experiment, named for the agent's class."""
    groups: dict[Agent, list[Result]] = {}
    for run in runs:
        groups.setdefault(run.agent, []).append(run)
    kinds = [type(agent).__name__ for agent in groups]
    names = [
        kind if kinds.count(kind) == 1 else f"{kind} {kinds[: i + 1].count(kind)}"
        for i, kind in enumerate(kinds)
    ]
    return dict(zip(names, groups.values(), strict=True))
