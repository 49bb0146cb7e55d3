"""What an agent does, as kernels that are chosen by the class of its memory.

A memory is a NamedTuple of arrays, numbers and other such tuples, which the hooks write in place.
A learner's has a `table`, and needs only `learn`. The pure calls and the training loop both run
`choose_action` and `absorb`, so each rule is written once.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from rlcore.agents.table import behave, tick
from rlcore.jit import generic, kernel
from rlcore.random.draws import Bits, child
from rlcore.transition import NO_ACTION, Step

ANY_STATE = -1


class Scratch(NamedTuple):
    """A part of a memory that each call writes before it reads, so it is not compared or saved."""

    space: Any


@generic
def learn(memory: Any, t: Step, key: Bits) -> None:
    """The rule: update the values from one step, real or simulated."""
    raise NotImplementedError


@generic
def experience(memory: Any, t: Step, key: Bits) -> None:
    """Learn from a real step. An agent that wraps a learner passes this on."""
    learn(memory, t, key)
    tick(memory.table, t.state)


@generic
def remember(memory: Any, t: Step) -> None:
    """Update the model from a real step."""


@generic
def simulate(memory: Any, key: Bits, first: int, end: int) -> None:
    """Take the planning steps numbered from `first` up to `end`."""


@generic
def actor(memory: Any) -> Any:
    """The memory of the learner that chooses actions."""
    return memory


@generic
def promised_action(memory: Any, state: int) -> int:
    """The action that a learner has already chosen for this state, or NO_ACTION."""
    return NO_ACTION


@generic
def awaited_state(memory: Any) -> int:
    """The state in which the next real step must begin, or ANY_STATE."""
    return ANY_STATE


@kernel
def choose_action(memory: Any, state: int, key: Bits) -> int:
    learner = actor(memory)
    action = promised_action(learner, state)
    return behave(learner.table, state, key) if action == NO_ACTION else action


@kernel
def absorb(memory: Any, t: Step, key: Bits, planning_steps: int) -> None:
    """All that follows a real step: direct learning, model learning and planning."""
    experience(memory, t, child(key, 0))
    remember(memory, t)
    simulate(memory, child(key, 1), 0, planning_steps)
