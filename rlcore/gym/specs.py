"""What an agent is told of a live environment."""

from __future__ import annotations

import attrs

from rlcore.agents.state.growing import ObservationSpec
from rlcore.gym.envs import Env, opened
from rlcore.gym.problem_env import problem_behind
from rlcore.gym.spaces import actions_in, gives_labels, pattern_of
from rlcore.mdp import Spec

MAX_FIXED_PAIRS = 2**24  # A live run visits few of any more, so past this the tables grow.


def spec(env_or_id: Env | str, *, gamma: float) -> Spec:
    """The `Spec` on which `train` starts its agent.

    Observations from `Discrete(n)` are the rows of a fixed table. All others are labels on a
    growing one. Every action is legal, unless the environment comes from `to_env`.

    >>> spec("Blackjack-v1", gamma=1)
    Spec(growing, 2 actions, gamma=1.0)
    """
    with opened(env_or_id) as env:
        if problem := problem_behind(env):
            return attrs.evolve(problem.spec, gamma=gamma)
        states, n_actions = pattern_of(env.observation_space), len(actions_in(env.action_space))
        if not gives_labels(env.observation_space):
            return ObservationSpec(None, n_actions, gamma)
    indices = isinstance(states, range) and states.start == 0
    small = isinstance(states, range) and states.stop * n_actions <= MAX_FIXED_PAIRS
    return Spec(len(states) if indices and small else None, n_actions, gamma)
