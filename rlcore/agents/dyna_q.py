"""Dyna-Q (Sutton, 1990; Sutton and Barto, section 8.2)."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from rlcore import checks
from rlcore.agents.base import MAX_PLANNING_STEPS, Agent, Frame, OneStepLearner, as_one_step_learner
from rlcore.agents.hooks import actor, experience, learn, remember, simulate
from rlcore.agents.models import (
    Model,
    Tried,
    add_pair,
    blank_model,
    draw_action,
    draw_state,
    imagine,
    knows,
    store,
)
from rlcore.checks import setting
from rlcore.random.draws import Bits, fold_in
from rlcore.transition import Step


class DynaMemory(NamedTuple):
    learner: Any
    model: Model
    tried: Tried


@attrs.frozen
class ModelBased(Agent):
    """An agent that feeds a one-step `learner` simulated steps as well as real ones."""

    learner: OneStepLearner = setting(as_one_step_learner)
    planning_steps: int = setting(checks.integer, 0, MAX_PLANNING_STEPS, default=5)

    @property
    def base_learner(self) -> OneStepLearner:
        return self.learner


@attrs.frozen
class DynaQ(ModelBased):
    """After each real step, learn from `planning_steps` more that a learned model makes up.

    Each is from a visited state, drawn uniformly, and an action tried there, drawn uniformly.
    The book keeps each action's last outcome, which is right only in a deterministic world. In
    any other, this model counts the outcomes and draws from them.
    """

    def memory(self, frame: Frame) -> DynaMemory:
        tried = Tried.blank(frame.n_states, frame.n_actions)
        return DynaMemory(self.learner.memory(frame), blank_model(frame), tried)

    def check_memory(self, memory: DynaMemory) -> None:
        self.learner.check_memory(memory.learner)
        memory.model.check()
        memory.tried.check(memory.model.known())


@actor.register(DynaMemory)
def _actor(memory: DynaMemory) -> Any:
    return memory.learner


@experience.register(DynaMemory)
def _experience(memory: DynaMemory, t: Step, key: Bits) -> None:
    experience(memory.learner, t, key)


@remember.register(DynaMemory)
def _remember(memory: DynaMemory, t: Step) -> None:
    if not knows(memory.model, t.state, t.action):
        add_pair(memory.tried, t.state, t.action)
    store(memory.model, t)


@simulate.register(DynaMemory)
def dyna_q(memory: DynaMemory, key: Bits, first: int, end: int) -> None:
    if memory.tried.states[0] == 0:
        return
    for i in range(first, end):
        pair_key = fold_in(key, 3 * i)
        state = draw_state(memory.tried, pair_key)
        action = draw_action(memory.tried, state, pair_key)
        imagined = imagine(memory.model, state, action, fold_in(key, 3 * i + 1))
        learn(memory.learner, imagined, fold_in(key, 3 * i + 2))
