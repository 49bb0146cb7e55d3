"""An agent that learns in place from observations, with one compiled call for each step."""

from __future__ import annotations

from typing import Any

from gymnasium import Space

from rlcore import checks
from rlcore.agents.base import Agent, planning_steps_of
from rlcore.agents.hooks import absorb, choose_action
from rlcore.agents.state.agent_state import AgentState, from_memory
from rlcore.agents.state.growing import GrowingRows, Opener
from rlcore.agents.state.memory import with_room
from rlcore.agents.state.opening import opened_memory
from rlcore.gym.spaces import fits, pattern_of
from rlcore.jit import compiled
from rlcore.labels import observation_label
from rlcore.mdp import Spec
from rlcore.random.draws import Bits, child, fold_in
from rlcore.transition import NO_ACTION, Step

CHUNK_STEPS = 256  # Between calls of `make_room`.


@compiled(nogil=False)
def _turn(
    memory: Any,
    key: Bits,
    planning_steps: int,
    steps: int,
    state: int,
    action: int,
    reward: float,
    following: int,
    terminated: bool,
    truncated: bool,
) -> int:
    """Learn from the last of so many steps, unless it is NO_ACTION, and choose the next action."""
    if action != NO_ACTION:
        t = Step(state, action, reward, following, terminated, truncated, NO_ACTION, True)
        absorb(memory, t, child(fold_in(key, steps - 1), 2), planning_steps)
    if terminated or truncated:
        return NO_ACTION
    return choose_action(memory, following, child(fold_in(key, steps), 0))


class Pupil:
    """The `memory` that `turn` writes, and the `rows` of the observations met so far."""

    def __init__(self, agent: Agent, spec: Spec, space: Space[Any], key: Bits) -> None:
        self._agent, self._spec, self._space, self._pattern = agent, spec, space, pattern_of(space)
        self._opener = Opener(agent, spec, key) if spec.n_states is None else None
        self.memory = self._opener.memory(0) if self._opener else opened_memory(agent, spec, key)
        self.rows: dict[Any, int] = {}
        self.planning_steps = planning_steps_of(agent)
        self.turn = _turn.specialize(self.memory, 0, 0, 0, 0, 0, 0.0, 0, False, False)

    def make_room(self) -> None:
        self.memory = with_room(self.memory, CHUNK_STEPS)

    def row(self, observation: Any) -> int:
        """An observation's row. A new one is checked, and may move the memory."""
        label: Any = observation_label(observation)
        if (row := self.rows.get(label)) is not None:
            return row
        if not fits(label, self._pattern):
            space = " ".join(str(self._space).split())
            raise ValueError(f"the observation {checks.describe(observation)} is not in {space}")
        row = len(self.rows) if self._opener else int(label)
        if self._opener:
            if self._opener.is_full(row):
                self.memory = self._opener.enlarged(self.memory, row)
                self.make_room()
            self._opener.open(self.memory, row, label, self._opener.legal(label))
        self.rows[label] = row
        return row

    def finish(self) -> AgentState:
        """Hand over the memory, which must not be written again."""
        masks = b"\1" * (len(self.rows) * self._spec.n_actions)
        rows = GrowingRows(self._opener, list(self.rows), masks) if self._opener else None
        return from_memory(self._agent, self._spec, self.memory, rows)
