"""The laws of every agent. Each yields the ways in which a run breaks it.

Each docstring is shown to the user.
"""

from __future__ import annotations

import copy
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import numpy as np

from rlcore.agents import hooks
from rlcore.agents.base import planning_steps_of
from rlcore.agents.state import (
    AgentState,
    act,
    action_probabilities,
    init,
    plan,
    q_values,
    update,
    update_model,
    update_values,
)
from rlcore.agents.state.agent_state import from_memory, to_arrays, to_memory
from rlcore.agents.state.memory import bytes_in, tables, with_room
from rlcore.encoding import digest
from rlcore.mdp import Spec
from rlcore.random import split
from rlcore.storage import load_run, save_run
from rlcore.testing.history import AgentExample, Moment
from rlcore.training import advance
from rlcore.transition import NO_ACTION, Step

Faults: TypeAlias = Iterator[str]
Law: TypeAlias = Callable[[AgentExample, list[Moment]], Faults]


def purity(x: AgentExample, history: list[Moment]) -> Faults:
    """A call depends only on its arguments, and an old state stays as it was."""
    if init(x.agent, x.problem, x.init_key) != history[0].before:
        yield "init gave another state for the same key"
    for before, act_key, t, learn_key, after, fingerprint in history[::7] + history[-1:]:
        update(before, t, act_key)  # Another branch must leave this one alone.
        if hash(after) != fingerprint:
            yield "an old state changed"
        if act(before, t.state, act_key) != t.action:
            yield "act gave another action for the same key"
        yield from _differences("the same update again", update(before, t, learn_key), after)


def masks(x: AgentExample, history: list[Moment]) -> Faults:
    """An illegal action holds -inf and has no chance, and a terminal state's row holds 0."""
    spec = x.problem.spec
    fixed = np.where(spec.terminal[:, None], 0.0, -np.inf)
    for before, _, t, _, after, _ in history:
        chances, q = action_probabilities(before, t.state), after.q
        for s, a in np.argwhere(~np.where(spec.legal, np.isfinite(q), q == fixed)):
            yield f"q[{s}, {a}] is {q[s, a]}"
        possible = chances[t.action] > 0 and not chances[~spec.legal[t.state]].any()
        if not (possible and abs(chances.sum() - 1) < 1e-9):
            yield f"it took action {t.action} in state {t.state}, with the chances {chances}"


def endings(x: AgentExample, history: list[Moment]) -> Faults:
    """Termination stops the bootstrap, and truncation does not."""
    first, terminal = history[0].before, x.problem.spec.terminal
    moves = (m.transition for m in history if m.transition.state != m.transition.next_state)
    t = next((t for t in moves if not terminal[t.next_state]), None)
    if t is None:
        return

    def learned(lift: float, terminated: bool, truncated: bool) -> list[float]:
        memory = to_memory(first)
        for table in tables(memory):
            table.q[t.next_state] += lift
        step = attrs.evolve(t, terminated=terminated, truncated=truncated)
        state = update(from_memory(x.agent, first.spec, memory), step, x.key)
        return q_values(state, t.state).tolist()

    truncated, terminated = learned(100, False, True), learned(100, True, False)
    if terminated != learned(0, True, False):
        yield "what it learned from a terminated step depended on the next state's values"
    if first.spec.gamma and truncated == terminated != learned(100, False, False):
        yield "it learned the same from a truncated step as from a terminated one"


def parts_of_update(x: AgentExample, history: list[Moment]) -> Faults:
    """`update` is `update_values`, then `update_model`, then `plan`."""
    state = history[0].before
    for moment in history:
        t, (values_key, plan_key) = moment.transition, split(moment.learn_key)
        state = plan(update_model(update_values(state, t, values_key), t), plan_key)
    yield from _differences("the three parts", state, history[-1].after)


def one_run(x: AgentExample, history: list[Moment]) -> Faults:
    """The hand loop, `train`, and a run that is split, pickled or saved give the same bits."""
    whole, run = x.train(x.steps), x.train(0)
    yield from _differences("train", whole.state, history[-1].after)
    while run.steps < x.steps:
        run = advance(run, steps=min(1 + run.steps // 2, x.steps - run.steps))
    resumed = {"a run in pieces": run}
    half = x.train(x.steps // 2)
    for name, twin in {"a pickled run": _pickled(half), "a saved run": _saved(half)}.items():
        resumed[name] = advance(twin, steps=x.steps - half.steps)
    for name, run in resumed.items():
        yield from _differences(name, run.state, whole.state)
        if run != whole or hash(run) != hash(whole):
            yield f"{name} does not equal the whole run"


def written_once(x: AgentExample, history: list[Moment]) -> Faults:
    """The rule gives the same bits in plain Python as compiled."""
    first = history[0].before
    memory = with_room(to_memory(first), x.steps)
    actions = _interpret(x, memory, history)
    yield from _differences("Python", from_memory(x.agent, first.spec, memory), history[-1].after)
    if actions != [moment.transition.action for moment in history]:
        yield "Python chose other actions"


def growing(x: AgentExample, history: list[Moment]) -> Faults:
    """A table that grows learns the same as one of fixed size."""
    spec = x.problem.spec
    unbounded = Spec(
        None, spec.n_actions, spec.gamma, spec.legal.__getitem__, (), spec.deterministic
    )
    state = init(x.agent, unbounded, x.init_key)
    for _, act_key, t, learn_key, _, _ in history:
        if act(state, t.state, act_key) != t.action:
            yield f"the growing table chose another action in state {t.state}"
        state = update(state, t, learn_key)
    if not np.array_equal(state.tables, history[-1].after.tables[:, np.array(state.state_labels)]):
        yield "the growing table holds other values"


def constant_cost(x: AgentExample, history: list[Moment]) -> Faults:
    """States that are never visited cost no work, and memory only in proportion."""
    spec, history, costs = x.problem.spec, history[:40], []
    for scale in 2, 20:
        unvisited = scale * (len(spec.legal) + 20) - len(spec.legal)
        legal = np.pad(spec.legal, [(0, unvisited), (0, 0)], constant_values=True)
        padded = Spec(len(legal), spec.n_actions, spec.gamma, legal, (), spec.deterministic)
        memory = with_room(to_memory(init(x.agent, padded, x.init_key)), len(history))
        unseen = tables(memory)[0].q[-unvisited:]
        unseen[...] = 1.0
        costs.append((_lines_run(_interpret, x, memory, history), bytes_in(memory)))
        if (unseen != 1).any():
            yield "it changed the values of states that it never visited"
    (lines, size), (more_lines, more_size) = costs
    if more_lines > 2 * lines:
        yield f"ten times the states took {more_lines:,} lines of Python, and not {lines:,}"
    if more_size > 14 * size:
        yield f"ten times the states took {more_size:,} bytes, and not {size:,}"


def _differences(name: str, found: AgentState, expected: AgentState) -> Faults:
    ours, theirs = to_arrays(expected), to_arrays(found)
    for path in ours:
        if digest(ours[path]) != digest(theirs[path]):
            yield f"{name} left another `{path}` in the agent's memory"


@np.errstate(all="ignore")  # Compiled code gives no warnings either.
def _interpret(x: AgentExample, memory: Any, history: list[Moment]) -> list[int]:
    """Feed a memory the history's steps, uncompiled, and list the actions that it would take."""
    actions = []
    for _, act_key, t, learn_key, _, _ in history:
        actions.append(hooks.choose_action(memory, t.state, act_key.bits))
        step = Step._make([*attrs.astuple(t)[:-1], NO_ACTION, True])
        hooks.absorb(memory, step, learn_key.bits, planning_steps_of(x.agent))
    return actions


def _lines_run(function: Callable[..., Any], *args: Any) -> int:
    """A measure of work that, unlike time, is the same on every try."""
    count, tracer = 0, sys.gettrace()

    def trace(*_: Any) -> Any:
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        function(*args)
    finally:
        sys.settrace(tracer)
    return count


def _pickled(run: Any) -> Any:
    try:
        pickle.dumps(list(_classes(run.agent)))
    except (pickle.PicklingError, AttributeError):
        return copy.deepcopy(run)  # Pickle cannot name a local class, but this takes the same way.
    return pickle.loads(pickle.dumps(run))


def _saved(run: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        save_run(run, Path(folder, "run.npz"))
        return load_run(Path(folder, "run.npz"), agents=_classes(run.agent))


def _classes(setting: Any) -> Iterator[type]:
    if attrs.has(type(setting)):
        yield type(setting)
        setting = attrs.astuple(setting, recurse=False)
    for part in setting if isinstance(setting, tuple) else ():
        yield from _classes(part)
