"""Action values, with the settings and counts that every rule needs to act on them and learn."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlcore.arrays import Floats, Ints, Row
from rlcore.jit import generic, i64, kernel, u64
from rlcore.policies import MeanRow, choose
from rlcore.random.draws import Bits
from rlcore.schedules import Progress, rate
from rlcore.targets import td_target, toward
from rlcore.transition import Step


class Table(NamedTuple):
    q: Floats  # (states, 1, actions). An illegal action holds -inf, and a terminal state's row 0.
    gamma: float
    alpha: Any  # A compiled schedule.
    behavior: Any  # A compiled policy.
    clock: Ints  # (1,): the real steps so far.
    state_visits: Ints | None  # Visits are counted only where a schedule depends on them.
    entry_visits: Ints | None


class DoubleTable(Table):
    """Two tables, with a state's two rows side by side: `q` is (states, 2, actions)."""

    __slots__ = ()


@kernel
def row(table: Table, state: int, which: int = 0) -> Row:
    """Q(state, ·), as a writable view. `which` picks one of a double table's two."""
    return table.q[u64(state), u64(which)]


@generic
def estimates(table: Any, state: int) -> Any:
    """The values that the agent acts on."""
    return row(table, state)


@estimates.register(DoubleTable)
def _mean_of_both(table: DoubleTable, state: int) -> MeanRow:
    return MeanRow(row(table, state, 0), row(table, state, 1))


@kernel
def progress_at(table: Table, state: int) -> Progress:
    """What a policy's schedule depends on in this state."""
    return Progress(i64(table.clock[0]), _visits(table.state_visits, state))


@kernel
def behave(table: Table, state: int, key: Bits) -> int:
    """Draw an action from the behavior policy."""
    return choose(table.behavior, estimates(table, state), progress_at(table, state), key)


@kernel
def step_size(table: Table, state: int, action: int, which: int = 0) -> float:
    """The present α for an entry."""
    visits = _visits(table.entry_visits, (state, which, action))
    return rate(table.alpha, Progress(i64(table.clock[0]), visits))


@kernel
def count_visit(table: Table, state: int, action: int, which: int = 0) -> None:
    """Note that real experience has updated an entry."""
    _count(table.entry_visits, (state, which, action))


@kernel
def move_toward(table: Table, state: int, action: int, target: float, which: int = 0) -> None:
    """Q(s, a) ← Q(s, a) + α·(target - Q(s, a))."""
    values, alpha = row(table, state, which), step_size(table, state, action, which)
    values[u64(action)] = toward(values[u64(action)], target, alpha)


@kernel
def td_update(table: Table, t: Step, next_value: float, which: int = 0) -> None:
    """Move the step's entry towards r + γ·next_value, or towards r alone after termination."""
    target = td_target(t.reward, t.terminated, table.gamma, next_value)
    move_toward(table, t.state, t.action, target, which)
    if t.real:
        count_visit(table, t.state, t.action, which)


@kernel
def tick(table: Table, state: int) -> None:
    """Note a real step from this state."""
    table.clock[0] += 1
    _count(table.state_visits, state)


@kernel
def _visits(counts: Ints | None, where: Any) -> int:
    if counts is None:
        return 0
    return i64(counts[where])


@kernel
def _count(counts: Ints | None, where: Any) -> None:
    if counts is not None:
        counts[where] += 1
