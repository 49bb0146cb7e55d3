"""The model of a deterministic world: what each action did the last time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.agents.models.base import imagine, knows, store
from rlcore.agents.pile import record
from rlcore.arrays import Array, Bools
from rlcore.jit import i64, u64
from rlcore.random.draws import Bits
from rlcore.transition import NO_ACTION, Step

LAST = record(reward=float, next_state=np.uint32, terminated=np.bool_, known=np.bool_)


class LastOutcome(NamedTuple):
    outcomes: Array  # (states, actions)

    @classmethod
    def blank(cls, n_states: int, n_actions: int) -> LastOutcome:
        return cls(np.zeros((n_states, n_actions), LAST))

    def known(self) -> Bools:
        return self.outcomes["known"]

    def listed(self) -> tuple[Array, Array, Array]:
        """Each outcome's pair s·A + a, its weight within that pair, and its record."""
        pairs = np.flatnonzero(self.known())
        return pairs, np.ones(len(pairs)), self.outcomes.reshape(-1)[pairs]

    def check(self) -> None:
        """Its only indices are next states, which are checked by their field's name."""


@store.register(LastOutcome)
def _store(model: LastOutcome, t: Step) -> None:
    last = model.outcomes[u64(t.state), u64(t.action)]
    last["reward"], last["next_state"] = t.reward, t.next_state
    last["terminated"], last["known"] = t.terminated, True


@knows.register(LastOutcome)
def _knows(model: LastOutcome, state: int, action: int) -> bool:
    return model.outcomes[u64(state), u64(action)]["known"]


@imagine.register(LastOutcome)
def _imagine(model: LastOutcome, state: int, action: int, key: Bits) -> Step:
    last = model.outcomes[u64(state), u64(action)]
    reward, next_state = last["reward"], i64(last["next_state"])
    return Step(state, action, reward, next_state, last["terminated"], False, NO_ACTION, False)
