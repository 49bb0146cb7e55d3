"""Make an agent's memory, and give its tables' rows their initial values."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.agents.base import Agent, Frame, Learner
from rlcore.agents.state.memory import replaced, tables
from rlcore.arrays import Bools, Floats
from rlcore.jit import compiled, kernel, one_signature
from rlcore.mdp import Spec
from rlcore.policies import ILLEGAL
from rlcore.random.draws import Bits, fold_in, uniform


def blank_memory(agent: Agent, spec: Spec, n_states: int) -> Any:
    memory = agent.memory(Frame(n_states, spec.n_actions, spec.gamma, spec.deterministic))
    if not tables(memory):
        raise TypeError(f"{type(agent).__name__}.memory must return a NamedTuple with a table")
    # Machine code is reused for every copy of the memory, so the original must be like them.
    return replaced(memory, np.ndarray, lambda array: np.require(array, requirements=["C", "W"]))


def opened_memory(agent: Agent, spec: Spec, key: Bits) -> Any:
    """The first memory for a fixed number of states."""
    memory, learner = blank_memory(agent, spec, len(spec.legal)), agent.base_learner
    for table in tables(memory):
        table.q[...] = _initial_values(learner, spec)
        _open_rows(table.q, learner.initial_noise, key, spec.legal)
    return memory


def _initial_values(learner: Learner, spec: Spec) -> float | Floats:
    values, shape = learner.initial_q, spec.legal.shape
    if isinstance(values, float):
        return values
    if values.shape not in (shape, (learner.n_tables, *shape)):
        shapes = f"{shape} or {(2, *shape)}" if learner.n_tables == 2 else shape
        raise ValueError(f"initial_q must have shape {shapes}, not {values.shape}")
    values = values.reshape(-1, *shape)
    for _, s, a in np.argwhere(np.isinf(values) & spec.legal)[:1]:
        raise ValueError(f"initial_q is -inf in state {s} for action {a}, which is legal")
    return values.transpose(1, 0, 2)


@kernel
def _open(rows: Floats, noise: float, key: Bits, legal: Bools) -> None:
    """Add noise to one state's rows, and mark what is illegal. A terminal state is worth 0."""
    terminal = True
    for a in range(len(legal)):
        terminal &= not legal[a]
    for which in range(len(rows)):
        for a in range(len(legal)):
            if not legal[a]:
                rows[which, a] = 0.0 if terminal else ILLEGAL
            elif noise:
                rows[which, a] += noise * (
                    2.0 * uniform(fold_in(key, which * len(legal) + a)) - 1.0
                )


@compiled()
def _open_rows(q: Floats, noise: float, key: Bits, legal: Bools) -> None:
    for s in range(len(q)):
        _open(q[s], noise, fold_in(key, s), legal[s])


@one_signature
def open_row(q: Floats, s: int, initial: float, noise: float, key: Bits, legal: Bools) -> None:
    """Begin a growing table's row, from that row's own key."""
    for which in range(q.shape[1]):
        for a in range(q.shape[2]):
            q[s, which, a] = initial
    _open(q[s], noise, key, legal)
