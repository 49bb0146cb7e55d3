"""Dyna-Q (Sutton, 1990; Sutton and Barto, section 8.2)."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.base import MAX_PLANNING_STEPS, Agent, Frame, OneStepLearner, as_one_step_learner
from rlcore.agents.hooks import Scratch, actor, experience, learn, remember, simulate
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
from rlcore.agents.pile import record
from rlcore.checks import setting
from rlcore.jit import i64, u64
from rlcore.random.draws import Bits, fold_in, stir
from rlcore.transition import Step

BATCH = 8
DRAWN = record(key=np.uint64, state=np.uint32, action=np.uint32)


class DynaMemory(NamedTuple):
    learner: Any
    model: Model
    tried: Tried
    drawn: Scratch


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
        drawn = Scratch(np.zeros(BATCH, DRAWN))
        return DynaMemory(self.learner.memory(frame), blank_model(frame), tried, drawn)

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
    tried, drawn = memory.tried, memory.drawn.space
    if tried.actions.shape[1] != memory.learner.table.q.shape[2] + 1:
        raise AssertionError  # Past this, a width that the compiler knows serves both.
    while first < end and tried.states[0] > 0:
        # Drawing several pairs before learning from any lets their loads from memory overlap.
        count = min(BATCH, end - first)
        for i in range(count):
            pair, pair_key = drawn[u64(i)], fold_in(key, first + i)
            state = draw_state(tried, pair_key)
            pair["state"], pair["action"] = state, draw_action(tried, state, pair_key)
            pair["key"] = pair_key
        for i in range(count):
            pair = drawn[u64(i)]
            state, action = i64(pair["state"]), i64(pair["action"])
            imagined = imagine(memory.model, state, action, fold_in(pair["key"], 0))
            learn(memory.learner, imagined, stir(pair["key"]))
        first += count
