"""An environment from its ID, and what its wrappers do to it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

import gymnasium
from gymnasium import wrappers

from rlcore import checks

Env: TypeAlias = gymnasium.Env[Any, Any]

#: These pass on every action, observation, reward and `terminated` as it is.
PASSIVE_WRAPPERS = (
    wrappers.HumanRendering,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.TimeLimit,
)


@contextlib.contextmanager
def opened(env_or_id: Env | str) -> Iterator[Env]:
    """The caller's environment, which stays open, or one that is made from an ID and closed."""
    if isinstance(env_or_id, gymnasium.Env):
        yield env_or_id
        return
    if not isinstance(env_or_id, str):
        raise TypeError(f"expected one gymnasium.Env or its ID, not {checks.describe(env_or_id)}")
    try:
        env = gymnasium.make(env_or_id)
    except (gymnasium.error.Error, ImportError, ValueError) as error:
        raise ValueError(f"Gymnasium cannot make {env_or_id!r}: {error}") from error
    with env:
        yield env


def name_of(env: Env) -> str:
    core = env.unwrapped
    return core.spec.id if core.spec else type(core).__name__


def wrappers_of(env: Env) -> Iterator[Env]:
    """From the outermost inwards."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def alteration(env: Env) -> str | None:
    """In words, what may make the environment differ from the table that it was built with."""
    for wrapper in wrappers_of(env):
        if type(wrapper) not in PASSIVE_WRAPPERS:
            return f"the wrapper {type(wrapper).__name__}"
    for layer in *wrappers_of(env), env.unwrapped:
        for method in "step", "reset":
            if method in vars(layer):
                return f"the `{method}` that was assigned to its {type(layer).__name__}"
    for method in "step", "reset":
        owners = [cls for cls in type(env.unwrapped).__mro__ if method in vars(cls)]
        if len(owners) > 2:  # One is gymnasium.Env itself.
            return f"{owners[0].__name__}.{method}, which overrides that of {owners[1].__name__}"
    if getattr(env.unwrapped, "fickle_passenger", False):
        return "fickle_passenger=True"
    return None


def time_limit(env_or_id: Env | str) -> int | None:
    """The number of steps at which `TimeLimit` truncates each episode, or None.

    It is the `horizon` for `solve`, and the `max_episode_steps` for `rl.train`.

    >>> time_limit("FrozenLake-v1"), time_limit("CliffWalking-v1")
    (100, None)
    """
    with opened(env_or_id) as env:
        # `env.spec` tells only of the outermost limit, and only if the environment is registered.
        limits = [w for w in wrappers_of(env) if isinstance(w, wrappers.TimeLimit)]
        return min((limit._max_episode_steps for limit in limits), default=None)
