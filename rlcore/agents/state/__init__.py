"""Agent states: immutable outside, with one moving buffer inside."""

from rlcore.agents.state.agent_state import AgentState, init
from rlcore.agents.state.calls import (
    act,
    action_probabilities,
    plan,
    q_values,
    update,
    update_model,
    update_values,
)
from rlcore.agents.state.learned_mdp import learned_mdp
