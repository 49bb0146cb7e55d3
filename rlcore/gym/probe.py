"""Try out an unfamiliar environment, to see whether it does what its table says."""

from __future__ import annotations

import copy
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from rlcore.gym.envs import Env
from rlcore.gym.spaces import actions_in
from rlcore.labels import Label, observation_label
from rlcore.mdp import MDP
from rlcore.random import fold_in, key, randint

STEPS = 5_000
EPISODE_STEPS = 250
FALSE_ALARM = 1e-12  # The most chance that a true frequency is taken for a false one.

_RESET = ()  # In place of a state and an action.


def disagreement(env: Env, mdp: MDP) -> str | None:
    """In words, something that a copy of the environment did and the model rules out."""
    try:
        env = copy.deepcopy(env.unwrapped)
    except TypeError as error:
        return f"the environment cannot be copied: {error}"
    env.render_mode = None  # A window would show every step, and slowly.
    for cause, counts in _random_walk(env, mdp).items():
        if cause != _RESET:
            where = "in state {!r}, action {} gave (next state, reward, terminated)".format(*cause)
            chances = _outcome_chances(mdp, *cause)
        elif mdp.start is not None:
            where, chances = "reset gave state", dict(zip(mdp.state_labels, mdp.start, strict=True))
        else:
            continue
        for outcome in _unlikely(counts, chances):
            return (
                f"{where} {outcome!r} in {counts[outcome]:,} of {counts.total():,} tries, where "
                f"its probability is listed as {chances.get(outcome, 0):g}"
            )
    return None


def _random_walk(env: Env, mdp: MDP) -> dict[tuple[Any, ...], Counter[Any]]:
    """How often each thing followed each state and action."""
    seen: dict[tuple[Any, ...], Counter[Any]] = defaultdict(Counter)
    actions, states, length = actions_in(env.action_space), set(mdp.state_labels), 0
    for step in range(STEPS):
        if length == 0:
            state = observation_label(env.reset(seed=None if step else 0)[0])
            seen[_RESET][state] += 1
        action = actions[randint(fold_in(key(0), step), len(actions))]
        if state not in states:
            break
        if not _outcomes(mdp, state, action):  # The table calls it illegal.
            continue
        observation, reward, terminated, truncated, _ = env.step(action)
        following = observation_label(observation)
        seen[state, action][_outcome(following, reward, terminated)] += 1
        state, length = following, 0 if terminated or truncated else (length + 1) % EPISODE_STEPS
    return seen


def _outcomes(mdp: MDP, state: Label, action: int) -> tuple[tuple[float, int, float, bool], ...]:
    if action not in mdp.action_labels:
        return ()
    return mdp.outcomes(mdp.state_index(state), mdp.action_index(action))


def _outcome(following: Label, reward: Any, terminated: Any) -> tuple[Label, float, bool]:
    """Rewards are compared to six digits, as one side may have passed through float32."""
    return following, float(f"{float(reward):.6g}"), bool(terminated)


def _outcome_chances(mdp: MDP, state: Label, action: int) -> dict[Any, float]:
    chances: dict[Any, float] = defaultdict(float)
    for chance, following, reward, terminated in _outcomes(mdp, state, action):
        chances[_outcome(mdp.state_labels[following], reward, terminated)] += chance
    return chances


def _unlikely(counts: Counter[Any], chances: Mapping[Any, float]) -> Iterable[Any]:
    """Outcomes that are impossible, or else further from their chance than Hoeffding's bound."""
    tries = counts.total()
    margin = math.sqrt(math.log(2 / FALSE_ALARM) / (2 * tries))
    impossible = [outcome for outcome in counts if not chances.get(outcome)]
    return impossible or [o for o, p in chances.items() if abs(counts[o] / tries - p) > margin]
