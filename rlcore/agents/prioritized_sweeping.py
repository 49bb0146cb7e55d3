"""Prioritized sweeping (Moore and Atkeson, 1993; Sutton and Barto, section 8.4)."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from rlcore import checks
from rlcore.agents.base import Frame
from rlcore.agents.dyna_q import ModelBased
from rlcore.agents.hooks import Scratch, actor, experience, learn, remember, simulate
from rlcore.agents.models import Model, blank_model, branch, store, with_bonus
from rlcore.agents.sweeping.errors import room_to_undo, step_error
from rlcore.agents.sweeping.predecessors import Predecessors, add_edge, note_change, take_due
from rlcore.agents.sweeping.queue import Queue, discard, first_pair, put
from rlcore.agents.table import estimates
from rlcore.checks import setting
from rlcore.jit import i64, kernel, u64
from rlcore.policies import entry
from rlcore.random.draws import Bits, child, fold_in
from rlcore.transition import Step

MOST_RANKED = 64  # Before each planning step. The rest of a hub's predecessors wait for the next.


class SweepingMemory(NamedTuple):
    learner: Any
    saved: Scratch  # Room to undo one update of the learner.
    model: Model
    predecessors: Predecessors
    queue: Queue
    threshold: float


@attrs.frozen
class PrioritizedSweeping(ModelBased):
    """Dyna that plans on the pair with the largest absolute error, while that exceeds `threshold`.

    A pair is ranked when it is tried, when it is updated, and when a state that it has led to is.
    In a stochastic world, errors and updates are expectations over the counted outcomes.

    Unlike the book's, it learns directly from real steps too, and a pair stays in the queue for
    as long as it has an error, so any `alpha` will do.
    """

    threshold: float = setting(checks.number, 0, default=1e-4)

    def memory(self, frame: Frame) -> SweepingMemory:
        learner, saved = self.learner.memory(frame), room_to_undo(self.learner, frame)
        predecessors = Predecessors.blank(frame.n_states, frame.n_actions)
        model, queue = blank_model(frame), Queue.blank(frame.n_states * frame.n_actions)
        return SweepingMemory(learner, saved, model, predecessors, queue, self.threshold)

    def check_memory(self, memory: SweepingMemory) -> None:
        self.learner.check_memory(memory.learner)
        memory.model.check()
        memory.predecessors.check(memory.model.known())
        memory.queue.check(memory.model.known())


@actor.register(SweepingMemory)
def _actor(memory: SweepingMemory) -> Any:
    return memory.learner


@experience.register(SweepingMemory)
def _experience(memory: SweepingMemory, t: Step, key: Bits) -> None:
    before = _estimate(memory, t)
    experience(memory.learner, t, key)
    if _estimate(memory, t) != before:
        note_change(memory.predecessors, t.state)


@remember.register(SweepingMemory)
def _remember(memory: SweepingMemory, t: Step) -> None:
    store(memory.model, t)
    add_edge(memory.predecessors, t)
    _rank(memory, t.state, t.action, fold_in(u64(0), memory.learner.table.clock[0]))


@simulate.register(SweepingMemory)
def prioritized_sweeping(memory: SweepingMemory, key: Bits, first: int, end: int) -> None:
    for i in range(first, end):
        step_key = fold_in(key, i)
        for j in range(MOST_RANKED):
            if memory.predecessors.backlog[0] == 0:
                break
            state, action = take_due(memory.predecessors)
            _rank(memory, state, action, fold_in(step_key, j))
        if memory.queue.length[0]:
            state, action = divmod(first_pair(memory.queue), memory.learner.table.q.shape[2])
            _back_up(memory, state, action, child(step_key, 0))
            _rank(memory, state, action, child(step_key, 1))
        elif memory.predecessors.backlog[0] == 0:
            return


@kernel
def _back_up(memory: SweepingMemory, state: int, action: int, key: Bits) -> None:
    """An expected update, as one outcome whose reward is shifted to give the expected error."""
    t, _, others = branch(memory.model, state, action, i64(0))
    if others:
        own_error = step_error(memory.learner, memory.saved, t, key)
        t = with_bonus(t, _expected_error(memory, state, action, key) - own_error)
    learn(memory.learner, t, key)
    note_change(memory.predecessors, state)


@kernel
def _rank(memory: SweepingMemory, state: int, action: int, key: Bits) -> None:
    _, n_tables, n_actions = memory.learner.table.q.shape
    priority = 0.0
    for _ in range(n_tables):
        priority = max(priority, abs(_expected_error(memory, state, action, key)))
        key = u64(~key)  # It turns a double learner's coin over.
    if priority > memory.threshold:
        put(memory.queue, state * n_actions + action, priority)
    else:
        discard(memory.queue, state * n_actions + action)


@kernel
def _expected_error(memory: SweepingMemory, state: int, action: int, key: Bits) -> float:
    error, link = 0.0, i64(0)
    while True:
        t, chance, link = branch(memory.model, state, action, link)
        error += chance * step_error(memory.learner, memory.saved, t, key)
        if link == 0:
            return error


@kernel
def _estimate(memory: SweepingMemory, t: Step) -> float:
    return entry(estimates(memory.learner.table, t.state), t.action)
