"""A problem as a Gymnasium environment."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rlcore import checks
from rlcore.gym import frames
from rlcore.gym.envs import Env, alteration
from rlcore.mdp import MDP, Problem, as_problem, sampling
from rlcore.mdp.problem import fixed_mdp
from rlcore.problems import Maze
from rlcore.random import Key, key
from rlcore.training.runner import check_start


class ProblemEnv(gymnasium.Env[Any, Any]):
    """Observations and actions are the problem's indices."""

    def __init__(self, problem: Problem, render_mode: str | None = None) -> None:
        check_start(as_problem(problem))
        modes = [None, *self.metadata["render_modes"]]
        if render_mode not in modes:
            kind = type(problem).__name__
            raise ValueError(f"render_mode for this {kind} must be in {modes}, not {render_mode!r}")
        self.problem, self.render_mode = problem, render_mode
        self.observation_space = gymnasium.spaces.Discrete(problem.phases[0].n_states)
        self.action_space = gymnasium.spaces.Discrete(problem.phases[0].n_actions)
        self._state: int | None = None
        self._episodes = self._steps = self._length = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Begin an episode. A seed begins the whole run again, before any change of a maze."""
        super().reset(seed=seed)
        if seed is not None:
            self._episodes = self._steps = 0
        elif self._length:
            self._episodes += 1
        self._state, self._length = sampling.reset(self._mdp(), self._key()), 0
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        mdp, s = self._mdp(), self._where()
        a = checks.index("action", np.asarray(action)[()], mdp.n_actions)
        if mdp.terminal[s]:
            return s, 0.0, True, False, self._info()
        t = sampling.step(mdp, s, _allowed(mdp, s, a), self._key())
        self._state, self._steps, self._length = t.next_state, self._steps + 1, self._length + 1
        return t.next_state, t.reward, t.terminated, False, self._info()

    def render(self) -> Any:
        return None

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """The table, as Gymnasium's toy-text environments give it."""
        mdp = fixed_mdp(self.problem)
        return {
            s: {
                a: list(mdp.outcomes(s, _allowed(mdp, s, a))) or [(1.0, s, 0.0, True)]
                for a in range(mdp.n_actions)
            }
            for s in range(mdp.n_states)
        }

    @property
    def initial_state_distrib(self) -> Any:
        return self.problem.phases[0].start

    def _mdp(self) -> MDP:
        return self.problem.mdp_at(self._episodes, self._steps)

    def _where(self) -> int:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call env.reset() first")
        return self._state

    def _key(self) -> Key:
        return key(self.np_random.bit_generator.random_raw())

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.problem.spec.legal[self._state].astype(np.int8)}


class MazeEnv(ProblemEnv):
    """A maze can also be drawn."""

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012
    problem: Maze

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        phase = 0 if self._mdp() is self.problem.phases[0] else 1
        draw = frames.text if self.render_mode == "ansi" else frames.image
        return draw(self.problem, phase, self._where())


def to_env(problem: Problem, *, render_mode: str | None = None) -> Env:
    """An environment that steps a problem. A maze renders as "ansi" text or an "rgb_array".

    Gymnasium has no illegal actions, so one does what the state's first legal action does, which
    keeps every optimal value. `info["action_mask"]` marks the legal ones.

    >>> from rlcore import parse_maze
    >>> env = to_env(parse_maze("S F"), render_mode="ansi")
    >>> _ = env.reset(seed=0)
    >>> env.render()
    '@.F\\n'
    """
    cls: Any = MazeEnv if isinstance(problem, Maze) else ProblemEnv
    env = cls(problem, render_mode)
    arguments = {"problem": problem, "render_mode": render_mode}
    env.spec = EnvSpec(f"rlcore/{type(problem).__name__}-v0", cls, kwargs=arguments)
    return env


def problem_behind(env: Env) -> Problem | None:
    """The problem of an environment from `to_env`, unless something has altered it."""
    core = env.unwrapped
    return core.problem if isinstance(core, ProblemEnv) and not alteration(env) else None


def _allowed(mdp: MDP, s: int, a: int) -> int:
    return a if mdp.legal[s, a] else int(mdp.legal[s].argmax())
