"""Learn on a live environment."""

from __future__ import annotations

import contextlib
from array import array
from typing import Any

import numpy as np

from rlcore import checks
from rlcore.agents.base import Agent, as_agent
from rlcore.checks import LARGEST, MOST
from rlcore.gym.envs import Env, name_of, opened, time_limit
from rlcore.gym.pupil import CHUNK_STEPS, Pupil
from rlcore.gym.spaces import actions_in
from rlcore.gym.specs import spec
from rlcore.random import Key, randint, split
from rlcore.training import Result
from rlcore.training.episode_log import EpisodeLog
from rlcore.training.loop import Position
from rlcore.training.progress import progress_bar
from rlcore.training.runner import checked_budget
from rlcore.transition import NO_ACTION

LONGEST_EPISODE = 10**6  # Where nothing else would stop it.
SEEDS = 2**31  # Some environments hand their seed to code that takes no more.

_NUMBERS = frozenset({float, int, bool, np.float64, np.float32, np.int64, np.int32, np.bool_})
_FLAGS = frozenset({bool, np.bool_})


def train(
    agent: Agent,
    env: Env | str,
    key: Key,
    *,
    gamma: float,
    episodes: int | None = None,
    steps: int | None = None,
    max_episode_steps: int | None = None,
    progress: bool = False,
) -> Result:
    """Learn on an environment until the first of the budgets `episodes` and `steps` is reached.

    The environment is seeded once, from the key, and the result has the same bits as a loop over
    `act`, `env.step` and `update`. Its `state` takes observations as the environment gives them.

    >>> import rlcore as rl
    >>> result = train(rl.QLearning(), "Blackjack-v1", rl.key(0), gamma=1, episodes=2000)
    >>> rl.q_values(result.state, (20, 10, 0)).argmax().item()  # Stick.
    0
    """
    agent, (episodes, steps) = as_agent(agent), checked_budget(episodes, steps)
    max_episode_steps = checks.optional_integer("max_episode_steps", max_episode_steps, 1)
    last_step, last_episode = (MOST if budget is None else budget for budget in (steps, episodes))
    bar = progress_bar(type(agent).__name__, Position(), episodes, steps)
    with opened(env) as env:
        lesson, at = _Lesson(agent, env, key, gamma, max_episode_steps or MOST), Position()
        open_ended = steps is None and max_episode_steps is None and time_limit(env) is None
        with bar if checks.flag("progress", progress) else contextlib.nullcontext() as show:
            while at.steps < last_step and at.episodes < last_episode:
                if open_ended and at.length >= LONGEST_EPISODE:
                    raise ValueError(
                        f"episode {at.episodes} of {name_of(env)} has not ended in {at.length:,} "
                        "steps, so it may never end: pass steps= or max_episode_steps="
                    )
                at = lesson.go_on(at, min(last_step, at.steps + CHUNK_STEPS), last_episode)
                if show:
                    show(at)
    log = EpisodeLog().extended(np.array(lesson.lengths), np.array(lesson.returns))
    return Result(lesson.pupil.finish(), key, at, log)


class _Lesson:
    """A pupil and an environment, taking turns."""

    def __init__(self, agent: Agent, env: Env, key: Key, gamma: float, episode_steps: int) -> None:
        init_key, reset_key, step_key = split(key, 3)
        self.pupil = Pupil(agent, spec(env, gamma=gamma), env.observation_space, init_key.bits)
        self.lengths, self.returns = array("q"), array("d")
        self._env, self._first_action = env, actions_in(env.action_space).start
        self._seed, self._key = randint(reset_key, SEEDS), step_key.bits
        self._episode_steps, self._action = episode_steps, NO_ACTION

    def go_on(self, at: Position, last_step: int, last_episode: int) -> Position:
        """A call costs a tenth of a quick environment's step, so the usual step makes only two."""
        env: Any = self._env
        pupil, key, action = self.pupil, self._key, self._action
        turn, rows, planning = pupil.turn, pupil.rows, pupil.planning_steps
        step, episode, total, state, length, return_ = at
        pupil.make_room()
        while step < last_step and episode < last_episode:
            if length == 0:
                observation, _ = env.reset() if step else env.reset(seed=self._seed)
                state = self._checked(step, observation, 0.0, False, False)[0]
                action = turn(
                    pupil.memory, key, planning, step, 0, NO_ACTION, 0.0, state, False, False
                )
            observation, reward, terminated, truncated, _ = env.step(self._first_action + action)
            try:
                following = rows[observation]
                usual = type(reward) in _NUMBERS and abs(reward := float(reward)) <= LARGEST
            except (LookupError, TypeError, OverflowError):
                usual = False
            if not (usual and type(terminated) in _FLAGS and type(truncated) in _FLAGS):
                following, reward = self._checked(step, observation, reward, terminated, truncated)
            step, length = step + 1, length + 1
            truncated = truncated or length == self._episode_steps
            action = turn(
                pupil.memory, key, planning, step,
                state, action, reward, following, terminated, truncated,
            )  # fmt: skip
            state, total, return_ = following, total + reward, return_ + reward
            if terminated or truncated:
                self.lengths.append(length)
                self.returns.append(return_)
                episode, state, length, return_ = episode + 1, 0, 0, 0.0
        self._action = action
        return Position(step, episode, total, state, length, return_)

    def _checked(
        self, step: int, observation: Any, reward: Any, terminated: Any, truncated: Any
    ) -> tuple[int, float]:
        """The observation's row and the reward, if all that the environment gave is in order."""
        try:
            if type(terminated) not in _FLAGS or type(truncated) not in _FLAGS:
                checks.flag("terminated", terminated)
                checks.flag("truncated", truncated)
            return self.pupil.row(observation), _reward(reward)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name_of(self._env)}, step {step:,}: {error}") from None


def _reward(value: Any) -> float:
    if type(value) in _NUMBERS and type(value) is not int:
        value = float(value)
    if type(value) in (float, int) and abs(value) <= LARGEST:
        return float(value)
    return checks.number("the reward", value)
