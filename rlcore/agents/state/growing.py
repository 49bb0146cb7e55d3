"""Tables that gain a row whenever a new state appears."""

from __future__ import annotations

import itertools
import operator
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from rlcore.agents.base import Agent
from rlcore.agents.state.memory import contents, filled, parts, tables
from rlcore.agents.state.opening import blank_memory, open_row
from rlcore.agents.state.rows import Rows
from rlcore.agents.state.version import Version
from rlcore.agents.table import Table
from rlcore.arrays import Bools
from rlcore.jit import one_signature
from rlcore.labels import Label, as_label, label_number, observation_label
from rlcore.mdp import Spec
from rlcore.mdp.spec import check_size
from rlcore.random.draws import Bits, fold_in
from rlcore.transition import StepFields, Transition

R = TypeVar("R")

_fold_in = one_signature(fold_in)  # A fifth of the time that Python's integers take.


class ObservationSpec(Spec):
    """Of a live environment whose states, when they are read, may also be arrays and dicts."""

    __slots__ = ()


def capacity(count: int) -> int:
    """Rows to allocate. The last is always spare, for reading a state that has not been stored."""
    return max(64, 1 << count.bit_length())


class Opener:
    """Begins the row of a label. It depends on the init key and the label, and on nothing else."""

    def __init__(self, agent: Agent, spec: Spec, key: Bits) -> None:
        self._initial, self._noise = agent.base_learner.initial_q, agent.base_learner.initial_noise
        # Without noise the key decides nothing, so it must not tell two states apart.
        self.agent, self.spec, self.key = agent, spec, key if self._noise else 0
        if not isinstance(self._initial, float):
            raise ValueError("with n_states=None, initial_q must be a number, not an array")
        self._everything = np.ones(spec.n_actions, np.bool_)
        paths = [path for path, _ in parts(self.memory(0), Table)]
        self._getters = [operator.attrgetter(f"{path}.q") for path in paths]
        self.writer = self.open  # Bound once, or a log of them keeps the garbage collector busy.

    def memory(self, count: int) -> Any:
        """With room for so many rows, all of which hold `initial_q`."""
        check_size(count, self.spec.n_actions)
        memory = blank_memory(self.agent, self.spec, capacity(count))
        for table in tables(memory):
            table.q[...] = self._initial
        return memory

    def is_full(self, count: int) -> bool:
        """Whether one more row would take the spare one."""
        return count & (count + 1) == 0 and capacity(count + 1) > capacity(count)

    def enlarged(self, memory: Any, count: int) -> Any:
        return filled(self.memory(count + 1), contents(memory, count))

    def legal(self, label: Label) -> Bools:
        mask = self.spec.legal_at(label)
        return self._everything if mask is None else mask

    def must_open(self, legal: Bools) -> bool:
        """Whether a new row differs from what the memory holds already."""
        return legal is not self._everything or self._noise > 0

    def open(self, memory: Any, row: int, label: Label, legal: Bools) -> None:
        key = _fold_in(self.key, label_number(label)) if self._noise else 0
        for q_of in self._getters:
            open_row(q_of(memory), row, self._initial, self._noise, key, legal)


class GrowingRows(Rows):
    """States are labels. One line of agent states shares one index, and each sees its own part."""

    __slots__ = ("_index", "_lock", "opener")

    def __init__(self, opener: Opener, labels: Sequence[Label], legal: bytes) -> None:
        self.opener, self._lock = opener, threading.Lock()
        self._index = {label: row for row, label in enumerate(labels)}
        self.count, self.n_actions = len(labels), opener.spec.n_actions
        self.legal = bytearray(legal)
        masks = np.frombuffer(legal, np.bool_).reshape(-1, self.n_actions)
        self.terminal = bytearray(np.logical_not(masks.any(axis=1)).tobytes())

    @property
    def labels(self) -> tuple[Label, ...]:
        with self._lock:
            return tuple(itertools.islice(self._index, self.count))

    @property
    def masks(self) -> bytes:
        return bytes(self.legal[: self.count * self.n_actions])

    def read(
        self, version: Version, state: Any, reader: Callable[..., R], argument: Any
    ) -> R | None:
        observed = type(self.opener.spec) is ObservationSpec
        label = observation_label(state) if observed else as_label(state, "state")
        row = self._index.get(label, self.count)
        if row < self.count:
            return None if self.terminal[row] else version.peek(reader, row, argument)
        legal = self.opener.legal(label)

        def read_spare_row(memory: Any) -> R:
            spare = capacity(self.count) - 1
            self.opener.open(memory, spare, label, legal)
            return reader(memory, spare, argument)

        return version.read(read_spare_row) if 1 in legal.tobytes() else None

    def place(self, version: Version, t: Transition) -> tuple[Rows, Version, StepFields]:
        rows, s = self, self._index.get(t.state, self.count)
        if s >= rows.count:
            s, (rows, version) = rows.count, rows._with(t.state, version)
        following = rows._index.get(t.next_state, rows.count)
        if following >= rows.count:
            following, (rows, version) = rows.count, rows._with(t.next_state, version)
        return rows, version, rows.step(t, s, following)

    def _with(self, label: Label, version: Version) -> tuple[GrowingRows, Version]:
        opener, row = self.opener, self.count
        legal = opener.legal(label)
        rows = self._extended(label, legal.tobytes())
        if opener.is_full(row):
            version = Version(version.read(opener.enlarged, row))
        if opener.must_open(legal):
            version = version.write(opener.writer, (row, label, legal), 1)
        return rows, version

    def _extended(self, label: Label, mask: bytes) -> GrowingRows:
        with self._lock:
            newest = len(self.terminal) == len(self._index) == self.count
            if newest:
                self._index[label] = self.count
                self.legal += mask
                self.terminal.append(1 not in mask)
        if not newest:  # Another branch has grown the index, so this one needs its own.
            return GrowingRows(self.opener, (*self.labels, label), self.masks + mask)
        rows = object.__new__(GrowingRows)
        rows.opener, rows._lock, rows._index = self.opener, self._lock, self._index
        rows.legal, rows.terminal = self.legal, self.terminal
        rows.count, rows.n_actions = self.count + 1, self.n_actions
        return rows
