"""An agent's learned model, as a problem that planners can solve."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore import checks
from rlcore.agents.models import Model
from rlcore.agents.state.agent_state import AgentState, as_agent_state
from rlcore.agents.state.memory import parts
from rlcore.arrays import Array
from rlcore.mdp import MDP, Outcomes


def learned_mdp(agent_state: AgentState, unknown_value: float | None = None) -> MDP:
    """The model as an MDP with the same indices and no start, where untried actions are illegal.

    An outcome that leads to a state with nothing tried is an error, unless `unknown_value` says
    what such a state is worth. That outcome then ends the episode and pays γ·unknown_value more.
    """
    if not as_agent_state(agent_state)._line.program.has_model:
        raise TypeError(f"{type(agent_state.agent).__name__} learns no model: use rl.DynaQ")
    if unknown_value is not None:
        unknown_value = checks.number("unknown_value", unknown_value)
    spec, labels = agent_state.spec, agent_state.state_labels
    if not labels:
        raise ValueError("the agent has seen no state yet, so it has no model")
    pairs, chances, outcomes = agent_state._version.read(_listed)
    offsets = np.searchsorted(pairs, np.arange(len(labels) * spec.n_actions + 1))
    next_states, rewards, ends = (
        outcomes[f].copy() for f in ("next_state", "reward", "terminated")
    )
    unknown = (np.diff(offsets[:: spec.n_actions]) == 0)[next_states] & ~ends
    if unknown.any():
        if unknown_value is None:
            raise ValueError(
                f"the model leads to state {labels[next_states[unknown.argmax()]]!r}, where "
                "nothing has been tried: pass unknown_value= to say what such a state is worth"
            )
        rewards[unknown] += spec.gamma * unknown_value
    entries = Outcomes(offsets, next_states, chances, rewards, ends, np.zeros(0))  # type: ignore[arg-type]
    return MDP(entries, spec.n_actions, spec.gamma, state_labels=labels)


def _listed(memory: Any) -> tuple[Array, Array, Array]:
    _, model = next(parts(memory, Model))
    return model.listed()
