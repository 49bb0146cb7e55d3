"""An environment's own table as an MDP."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
from gymnasium.envs import toy_text

from rlcore import checks
from rlcore.gym.envs import Env, alteration, name_of, opened
from rlcore.gym.probe import disagreement
from rlcore.gym.problem_env import problem_behind
from rlcore.gym.spaces import actions_in, pattern_of
from rlcore.mdp import MDP
from rlcore.mdp.problem import fixed_mdp

#: These draw from `P` and do nothing else, so there is no need to try them out.
_FAITHFUL_STEPS = toy_text.CliffWalkingEnv.step, toy_text.FrozenLakeEnv.step, toy_text.TaxiEnv.step


class NoTableError(ValueError):
    """The environment has no table of transitions, so it can only be learned live."""


def from_env(env_or_id: Env | str, *, gamma: float) -> MDP:
    """The MDP in an environment's table `P`, which starts from its `initial_state_distrib`.

    It raises on a wrapper, an option or a `step` that the table does not reflect. A time limit
    truncates an episode without ending it, so it is no part of the model: to plan for it, pass
    `horizon=time_limit(env)` to `solve`.

    >>> from_env("FrozenLake-v1", gamma=0.99)
    MDP(16 states, 4 actions, gamma=0.99)
    """
    with opened(env_or_id) as env:
        if problem := problem_behind(env):
            return attrs.evolve(fixed_mdp(problem), gamma=gamma)
        table = _table(env)
        if cause := alteration(env):
            raise _untrue(env, f"does not reflect {cause}")
        mdp = MDP.from_table(table, gamma=gamma, start=_start(env))
        if type(env.unwrapped).step not in _FAITHFUL_STEPS and (cause := disagreement(env, mdp)):
            raise _untrue(env, f"failed a trial against its `step`: {cause}")
        return mdp


def _table(env: Env) -> dict[Any, Any]:
    table = getattr(env.unwrapped, "P", None)
    if not isinstance(table, Mapping | list):
        # Live learning is no remedy where the spaces rule it out, and these say so.
        pattern_of(env.observation_space)
        actions_in(env.action_space)
        raise NoTableError(
            f"{name_of(env)} has no table of transitions `P`: learn on it live, with rl.gym.train"
        )
    return {state: _keyed(choices) for state, choices in _keyed(table).items()}


def _keyed(items: Any) -> Any:
    return dict(enumerate(items)) if isinstance(items, list) else items


def _start(env: Env) -> dict[int, float] | None:
    chances = getattr(env.unwrapped, "initial_state_distrib", None)
    if chances is None:
        return None
    first = int(getattr(env.observation_space, "start", 0))
    listed = checks.floats("initial_state_distrib", chances).tolist()
    return {state: chance for state, chance in enumerate(listed, first) if chance}


def _untrue(env: Env, fault: str) -> ValueError:
    return ValueError(
        f"the table of {name_of(env)} {fault}. Learn on it live with rl.gym.train, or take the "
        "table as it is with rl.MDP.from_table(env.unwrapped.P, ...)"
    )
