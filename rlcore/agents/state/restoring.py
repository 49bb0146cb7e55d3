"""Rebuild an agent's state from arrays that may have been damaged or altered."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlcore.agents.base import Agent
from rlcore.agents.pile import Pile
from rlcore.agents.promise import PROMISE
from rlcore.agents.state.agent_state import AgentState, from_memory
from rlcore.agents.state.memory import filled, parts, tables
from rlcore.agents.state.opening import blank_memory
from rlcore.arrays import Array
from rlcore.checks import MOST
from rlcore.mdp import Spec


def restore(agent: Agent, spec: Spec, arrays: Mapping[str, Array]) -> AgentState:
    """The inverse of `to_arrays` for a fixed table, once every index in it has been checked."""
    blank = blank_memory(agent, spec, len(spec.legal))
    expected = dict(parts(blank, Pile | np.ndarray))
    if set(arrays) != set(expected):
        raise ValueError(f"the agent's arrays are {sorted(arrays)}, not {sorted(expected)}")
    for path, part in expected.items():
        if not _fits(arrays[path], part):
            raise ValueError(f"the agent's {path} is {arrays[path].dtype} {arrays[path].shape}")
        _check_fields(path, arrays[path], spec)
    memory = filled(blank, arrays)
    for table in tables(memory):
        _check_table(table, spec)
    agent.check_memory(memory)
    return from_memory(agent, spec, memory)


def _fits(array: Array, part: Any) -> bool:
    if isinstance(part, Pile):
        return array.dtype == part.items.dtype and array.ndim == 1 and len(array) <= part.limit
    return array.dtype == part.dtype and array.shape == part.shape


def _check_fields(path: str, records: Array, spec: Spec) -> None:
    counts = {"state": spec.n_states, "next_state": spec.n_states, "action": spec.n_actions}
    for name in records.dtype.names or ():
        field = records[name]
        if name in counts and not ((field >= 0) & (field < counts[name])).all():
            raise ValueError(f"the agent's {path} has a {name} out of range")
        if field.dtype.kind == "f" and not np.isfinite(field).all():
            raise ValueError(f"the agent's {path} has a {name} that is not finite")
    if records.dtype == PROMISE:
        promised = records[records["valid"]]
        if not spec.legal[promised["state"], promised["action"]].all():
            raise ValueError(f"the agent's {path} is an illegal action")


def _check_table(table: Any, spec: Spec) -> None:
    illegal = (~spec.legal & ~spec.terminal[:, None])[:, None]
    if not np.where(illegal, np.isneginf(table.q), np.isfinite(table.q)).all():
        raise ValueError("the agent's values must be finite, and -inf just for illegal actions")
    for counts in table.clock, table.state_visits, table.entry_visits:
        if counts is not None and not 0 <= counts.min() <= counts.max() <= MOST:
            raise ValueError("the agent has a count of steps or visits out of range")
