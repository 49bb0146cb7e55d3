"""All that an agent has learned, as a value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.base import Agent, as_agent
from rlcore.agents.state.growing import GrowingRows, Opener
from rlcore.agents.state.memory import clone, contents, copy_bytes, filled, tables
from rlcore.agents.state.opening import blank_memory, opened_memory
from rlcore.agents.state.program import Program
from rlcore.agents.state.rows import Rows
from rlcore.agents.state.version import Version
from rlcore.arrays import Array, Floats, Ints, read_only
from rlcore.encoding import digest
from rlcore.labels import Label
from rlcore.mdp import Problem, Spec
from rlcore.random import Key, bits_of
from rlcore.random.draws import Bits


class Line(NamedTuple):
    """What a state shares with all its descendants."""

    agent: Agent
    spec: Spec
    program: Program


@attrs.frozen(init=False, eq=False, repr=False)
class AgentState:
    """Made by `init`, and never changed: every update returns another.

    The arrays that it gives are read-only copies. `q_values` reads one row without a copy of all.
    """

    _line: Line
    _rows: Rows
    _version: Version

    def __init__(self, line: Line, rows: Rows, version: Version) -> None:
        _set_line(self, line)
        _set_rows(self, rows)
        _set_version(self, version)

    @property
    def agent(self) -> Agent:
        return self._line.agent

    @property
    def spec(self) -> Spec:
        return self._line.spec

    @property
    def state_labels(self) -> Sequence[Label]:
        """What each row stands for: an index, or a label in order of first appearance."""
        return self._rows.labels

    @property
    def steps(self) -> int:
        """The number of real steps that it has learned from."""
        return int(self._version.read(lambda memory: tables(memory)[0].clock[0]))

    @property
    def tables(self) -> Floats:
        """(1, S, A), or (2, S, A) for a double learner."""
        return read_only(self._read(lambda q: q.transpose(1, 0, 2).copy()))

    @property
    def q(self) -> Floats:
        """(S, A) estimates. An illegal action holds -inf, and a terminal state's row 0."""
        return read_only(self._read(mean_of_tables))

    @property
    def v(self) -> Floats:
        """(S,): the best of each row of `q`."""
        return read_only(self.q.max(axis=1))

    @property
    def policy(self) -> Ints:
        """(S,): the first best action of each row of `q`, and -1 in a terminal state."""
        terminal = np.frombuffer(self._rows.terminal[: self._rows.count], np.bool_)
        return read_only(np.where(terminal, -1, self.q.argmax(axis=1)))

    def _read(self, reader: Any) -> Any:
        return self._version.read(lambda memory: reader(tables(memory)[0].q[: self._rows.count]))

    def _identity(self) -> tuple[Any, ...]:
        count = self._rows.count
        learned = self._version.read(lambda memory: digest([*contents(memory, count).values()]))
        return self.agent, self.spec, _growth(self._rows), learned

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AgentState):
            return NotImplemented
        return self is other or self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return from_arrays, (self.agent, self.spec, to_arrays(self), _growth(self._rows))

    def __repr__(self) -> str:
        sizes = f"{self._rows.count:,} states, {self.spec.n_actions:,} actions"
        return f"AgentState({type(self.agent).__name__}, {sizes}, {self.steps:,} steps)"


# Every update makes a state, and the slots' own setters take half the time of attrs' `__init__`.
_set_line, _set_rows, _set_version = (
    vars(AgentState)[field.name].__set__ for field in attrs.fields(AgentState)
)


def mean_of_tables(q: Floats) -> Floats:
    """A new array of estimates from rows shaped (..., tables, actions)."""
    return q[..., 0, :].copy() if q.shape[-2] == 1 else (q[..., 0, :] + q[..., 1, :]) / 2


def _growth(rows: Rows) -> tuple[Bits, Sequence[Label], bytes] | None:
    return (rows.opener.key, rows.labels, rows.masks) if isinstance(rows, GrowingRows) else None


def init(agent: Agent, problem_or_spec: Problem | Spec, key: Key) -> AgentState:
    """An agent's state before any experience. The key draws its `initial_noise`."""
    agent, bits = as_agent(agent), bits_of(key)
    spec = problem_or_spec.spec if isinstance(problem_or_spec, Problem) else problem_or_spec
    if not isinstance(spec, Spec):
        raise TypeError(f"expected an MDP, a Maze or a Spec, not {checks.describe(spec)}")
    if spec.n_states is not None:
        return from_memory(agent, spec, opened_memory(agent, spec, bits))
    opener = Opener(agent, spec, bits)
    return from_memory(agent, spec, opener.memory(0), GrowingRows(opener, (), b""))


def from_memory(agent: Agent, spec: Spec, memory: Any, rows: Rows | None = None) -> AgentState:
    """Take over a memory that nobody else holds."""
    return AgentState(
        Line(agent, spec, Program(agent, memory)), rows or Rows(spec), Version(memory)
    )


def to_memory(agent_state: AgentState) -> Any:
    """A copy of the memory, to be written in place."""
    return agent_state._version.read(clone)


def to_arrays(agent_state: AgentState) -> dict[str, Array]:
    """Copies of all that it has learned, by paths such as "learner.table.q"."""

    def copies(memory: Any) -> dict[str, Array]:
        views = contents(memory, agent_state._rows.count)
        return {path: copy_bytes(view) for path, view in views.items()}

    return agent_state._version.read(copies)


def from_arrays(
    agent: Agent, spec: Spec, arrays: Mapping[str, Array], growth: Any = None
) -> AgentState:
    """The inverse of `to_arrays`, on trust. Arrays from a file go through `restoring.restore`."""
    if growth is None:
        return from_memory(agent, spec, filled(blank_memory(agent, spec, len(spec.legal)), arrays))
    key, labels, masks = growth
    opener = Opener(agent, spec, key)
    memory = filled(opener.memory(len(labels)), arrays)
    return from_memory(agent, spec, memory, GrowingRows(opener, labels, masks))


def as_agent_state(value: Any) -> AgentState:
    if not isinstance(value, AgentState):
        hint = "use run.state" if hasattr(value, "state") else "call rl.init(agent, problem, key)"
        raise TypeError(f"expected an AgentState, not {checks.describe(value)}: {hint}")
    return value
