"""The pure calls: each checks its arguments, then runs the agent's compiled hooks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlcore import checks
from rlcore.agents.hooks import ANY_STATE
from rlcore.agents.state.agent_state import AgentState, as_agent_state, mean_of_tables
from rlcore.agents.state.memory import tables
from rlcore.agents.state.rows import Rows
from rlcore.agents.state.version import Version
from rlcore.arrays import Floats, read_only
from rlcore.mdp.sampling import why_illegal
from rlcore.random import Key, bits_of
from rlcore.random.draws import Bits
from rlcore.transition import StepFields, Transition

_PLANNING_CHUNK = 2**16  # Python sees Ctrl-C only between compiled calls.


def act(agent_state: AgentState, s: Any, key: Key) -> int:
    """Draw a legal action in state `s` from the agent's behavior."""
    if type(agent_state) is not AgentState or type(key) is not Key:
        _check_kinds(agent_state, key)
    choose = agent_state._line.program.choose
    action = agent_state._rows.read(agent_state._version, s, choose, key.bits)
    if action is None:
        raise ValueError(why_illegal(s, None, True))
    return int(action)


def update(agent_state: AgentState, transition: Transition, key: Key) -> AgentState:
    """The state after all that follows a real step.

    With `k1, k2 = split(key)`, it is `plan(update_model(update_values(state, t, k1), t), k2)`.
    """
    if type(agent_state) is not AgentState or type(key) is not Key:
        _check_kinds(agent_state, key)
    line, bits = agent_state._line, key.bits
    rows, version, step = _placed(agent_state, transition)
    steps = line.program.planning_steps
    return AgentState(
        line, rows, version.write(line.program.absorb, (step, bits, steps), 1 + steps)
    )


def update_values(agent_state: AgentState, transition: Transition, key: Key) -> AgentState:
    """The state after direct learning alone."""
    line, bits = as_agent_state(agent_state)._line, bits_of(key)
    rows, version, step = _placed(agent_state, transition)
    return AgentState(line, rows, version.write(line.program.experience, (step, bits), 1))


def update_model(agent_state: AgentState, transition: Transition) -> AgentState:
    """The state after model learning alone. An agent without a model stays as it is."""
    line = as_agent_state(agent_state)._line
    if not line.program.has_model:
        _check_transition(transition)
        if line.spec.n_states is not None:  # A growing table would store the states.
            agent_state._rows.place(agent_state._version, transition)
        return agent_state
    rows, version, step = _placed(agent_state, transition)
    return AgentState(line, rows, version.write(line.program.remember, (step,), 1))


def plan(agent_state: AgentState, key: Key, steps: int | None = None) -> AgentState:
    """The state after planning alone: `steps` of it, or by default the agent's `planning_steps`."""
    line, bits = as_agent_state(agent_state)._line, bits_of(key)
    steps = (
        line.program.planning_steps if steps is None else checks.integer("steps", steps, 0, 2**60)
    )
    if not line.program.has_model or steps == 0:
        return agent_state
    version = agent_state._version.write(_simulate, (line.program.simulate, bits, steps), steps)
    return AgentState(line, agent_state._rows, version)


def q_values(agent_state: AgentState, s: Any) -> Floats:
    """Row `s` of `agent_state.q`, at a cost that does not depend on the number of states."""
    values = as_agent_state(agent_state)._rows.read(agent_state._version, s, _estimates, None)
    return read_only(np.zeros(agent_state.spec.n_actions) if values is None else values)


def action_probabilities(agent_state: AgentState, s: Any) -> Floats:
    """The chance that `act` returns each action in state `s`. In a terminal state all are 0."""
    line = as_agent_state(agent_state)._line
    chances = np.zeros(line.spec.n_actions)
    agent_state._rows.read(agent_state._version, s, line.program.probabilities, chances)
    return read_only(chances)


def _estimates(memory: Any, row: int, _: None) -> Floats:
    return mean_of_tables(tables(memory)[0].q[row])


def _simulate(memory: Any, simulate: Callable[..., None], key: Bits, steps: int) -> None:
    for first in range(0, steps, _PLANNING_CHUNK):
        simulate(memory, key, first, min(steps, first + _PLANNING_CHUNK))


def _placed(agent_state: AgentState, transition: Transition) -> tuple[Rows, Version, StepFields]:
    if type(transition) is not Transition:
        _check_transition(transition)
    placed = agent_state._rows.place(agent_state._version, transition)
    if agent_state._line.program.needs_sequence:
        _check_sequence(agent_state, transition, *placed)
    return placed


def _check_kinds(agent_state: Any, key: Any) -> None:
    """`act` and `update` call this only when it will raise: a call is a tenth of their time."""
    as_agent_state(agent_state)
    bits_of(key)


def _check_transition(transition: Any) -> None:
    if not isinstance(transition, Transition):
        raise TypeError(f"expected an rl.Transition, not {checks.describe(transition)}")


def _check_sequence(
    agent_state: AgentState, transition: Transition, rows: Rows, version: Version, step: StepFields
) -> None:
    row = version.read(agent_state._line.program.awaited)
    if row not in (ANY_STATE, step[0]):
        raise ValueError(
            f"this transition is from state {transition.state!r}, but the last one led to "
            f"{rows.labels[row]!r}: {type(agent_state.agent).__name__} needs each episode's steps "
            "in order, and truncated=True on the last step of one that is cut short"
        )
