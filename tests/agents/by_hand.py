"""Run an agent's hooks as Python on a bare memory, which needs no compiling."""

from rlcore.agents.base import Frame
from rlcore.agents.hooks import experience, remember
from rlcore.agents.state.memory import with_room
from rlcore.random.draws import fold_in
from rlcore.transition import NO_ACTION, Step

KEYS = [fold_in(1, i) for i in range(600)]


def blank(agent, n_states=3, n_actions=2, gamma=0.5, deterministic=False):
    return with_room(agent.memory(Frame(n_states, n_actions, gamma, deterministic)), 64)


def step(state, action, reward, next_state, terminated=False, truncated=False, real=True):
    return Step(state, action, reward, next_state, terminated, truncated, NO_ACTION, real)


def fed(memory, *steps):
    """The memory after these real steps, with no planning."""
    for t, key in zip(steps, KEYS, strict=False):
        experience(memory, t, key)
        remember(memory, t)
    return memory
