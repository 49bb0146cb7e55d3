"""The machine code behind the pure calls, for one kind of memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rlcore.agents import hooks
from rlcore.agents.base import Agent, planning_steps_of
from rlcore.agents.state.memory import replaced
from rlcore.agents.table import estimates, progress_at
from rlcore.arrays import Floats
from rlcore.jit import compiled
from rlcore.policies import distribution, entry, probability
from rlcore.random.draws import Bits
from rlcore.transition import NO_ACTION, Step, StepFields

_STEP = (0, 0, 0.0, 0, False, False, NO_ACTION, True)

_choose = compiled(nogil=False)(hooks.choose_action)


@compiled(nogil=False)
def _absorb(memory: Any, t: StepFields, key: Bits, planning_steps: int) -> None:
    hooks.absorb(memory, Step(*t), key, planning_steps)


@compiled()
def _simulate(memory: Any, key: Bits, first: int, end: int) -> None:
    hooks.simulate(memory, key, first, end)


@compiled(nogil=False)
def _experience(memory: Any, t: StepFields, key: Bits) -> None:
    hooks.experience(memory, Step(*t), key)


@compiled(nogil=False)
def _remember(memory: Any, t: StepFields) -> None:
    hooks.remember(memory, Step(*t))


@compiled(nogil=False)
def _awaited(memory: Any) -> int:
    return hooks.awaited_state(memory)


@compiled(nogil=False)
def _probabilities(memory: Any, state: int, chances: Floats) -> None:
    learner = hooks.actor(memory)
    table, promised = learner.table, hooks.promised_action(learner, state)
    if promised != NO_ACTION:
        for a in range(len(chances)):
            chances[a] = a == promised
        return
    values = estimates(table, state)
    shares = distribution(table.behavior, values, progress_at(table, state))
    for a in range(len(chances)):
        chances[a] = probability(shares, entry(values, a))


class Program:
    """Each call is compiled when it is first needed."""

    def __init__(self, agent: Agent, memory: Any) -> None:
        self._example = replaced(memory, np.ndarray, lambda array: array[:0].copy())
        self.planning_steps = planning_steps_of(agent)
        self.has_model = _provides(hooks.remember, memory)
        self.needs_sequence = _provides(hooks.awaited_state, memory)

    @cached_property
    def choose(self) -> Callable[..., int]:
        return _choose.specialize(self._example, 0, 0)

    @cached_property
    def absorb(self) -> Callable[..., None]:
        return _absorb.specialize(self._example, _STEP, 0, 0)

    @cached_property
    def experience(self) -> Callable[..., None]:
        return _experience.specialize(self._example, _STEP, 0)

    @cached_property
    def remember(self) -> Callable[..., None]:
        return _remember.specialize(self._example, _STEP)

    @cached_property
    def simulate(self) -> Callable[..., None]:
        return _simulate.specialize(self._example, 0, 0, 0)

    @cached_property
    def awaited(self) -> Callable[..., int]:
        return _awaited.specialize(self._example)

    @cached_property
    def probabilities(self) -> Callable[..., None]:
        return _probabilities.specialize(self._example, 0, np.zeros(1))


def _provides(hook: Any, memory: Any) -> bool:
    return hook.dispatch(type(memory)) is not hook.dispatch(object)
