"""Rebuild an agent's state from arrays that may have been damaged or altered."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlcore.agents.base import Agent
from rlcore.agents.models import Model
from rlcore.agents.pile import Pile
from rlcore.agents.promise import PROMISE
from rlcore.agents.state.agent_state import AgentState, from_memory, to_arrays
from rlcore.agents.state.memory import contents, parts, replaced, tables
from rlcore.agents.state.opening import blank_memory
from rlcore.arrays import Array
from rlcore.checks import MOST
from rlcore.mdp import Spec


def columns(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Views with a plain array for each field of a record, so that padding plays no part."""
    plain: dict[str, Array] = {}
    for path, array in arrays.items():
        names = array.dtype.names
        plain |= columns({f"{path}.{n}": array[n] for n in names}) if names else {path: array}
    return plain


def restorable(agent_state: AgentState) -> dict[str, Array]:
    """Its `columns`, unless a rule has diverged, so that `restore` would refuse them."""
    agent_state._version.read(check_tables, agent_state.spec)
    return columns(to_arrays(agent_state))


def restore(agent: Agent, spec: Spec, arrays: Mapping[str, Array]) -> AgentState:
    """A fixed table's state from `to_arrays` or its `columns`, once every index is checked."""
    saved = columns(arrays)
    memory = _sized(blank_memory(agent, spec, len(spec.legal)), saved)
    views = contents(memory, len(spec.legal))
    _copy(saved, columns(views))
    for path, records in views.items():
        _check_fields(path, records, spec)
    check_tables(memory, spec)
    for _, model in parts(memory, Model):
        if (model.known() & ~spec.legal).any():
            raise ValueError("the agent's model has an outcome of an illegal action")
    agent.check_memory(memory)
    return from_memory(agent, spec, memory)


def _sized(blank: Any, saved: Mapping[str, Array]) -> Any:
    """The blank memory, with as many items in each pile as were saved."""
    paths = iter([path for path, _ in parts(blank, Pile)])

    def sized(pile: Pile) -> Pile:
        path = next(paths)
        count = len(saved.get(next(iter(columns({path: pile.items}))), ()))
        if count > pile.limit:
            raise ValueError(f"the agent's {path} has {count:,} items, of {pile.limit:,} at most")
        return Pile(np.zeros(count, pile.items.dtype), np.array([count], np.int64), pile.limit)

    return replaced(blank, Pile, sized)


def _copy(saved: Mapping[str, Array], targets: Mapping[str, Array]) -> None:
    for path in sorted(saved.keys() ^ targets.keys())[:1]:
        raise ValueError(f"the agent's {path} is {'unknown' if path in saved else 'missing'}")
    for path, target in targets.items():
        found, wanted = (f"{array.dtype} {array.shape}" for array in (saved[path], target))
        if found != wanted:
            raise ValueError(f"the agent's {path} is {found}, not {wanted}")
        target[...] = saved[path]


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


def check_tables(memory: Any, spec: Spec) -> None:
    """See that the tables hold what compiled code relies on."""
    pairs = np.flatnonzero(~spec.legal & ~spec.terminal[:, None])
    states, actions = np.divmod(pairs, spec.n_actions)
    for table in tables(memory):
        illegal = table.q[states, :, actions]
        finite = np.count_nonzero(np.isfinite(table.q))
        if finite + illegal.size != table.q.size or not np.isneginf(illegal).all():
            allowed = (spec.legal | spec.terminal[:, None])[:, None]
            sound = np.where(allowed, np.isfinite(table.q), np.isneginf(table.q))
            s, which, a = np.argwhere(~sound)[0]
            raise ValueError(
                "the agent's values must be finite, and -inf just for illegal actions, but "
                f"state {s}, action {a} holds {table.q[s, which, a]}"
            )
        for counts in table.clock, table.state_visits, table.entry_visits:
            if counts is not None and not 0 <= counts.min() <= counts.max() <= MOST:
                raise ValueError("the agent has a count of steps or visits out of range")
