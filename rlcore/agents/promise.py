"""The next action, which the SARSA family chooses before it learns and must then take."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore.agents.pile import record
from rlcore.agents.table import Table, behave
from rlcore.arrays import Array
from rlcore.jit import i64, kernel
from rlcore.random.draws import Bits
from rlcore.transition import NO_ACTION, Step

PROMISE = record(state=np.uint32, action=np.uint32, valid=np.bool_)


def no_promise() -> Array:
    return np.zeros(1, PROMISE)


@kernel
def next_action(table: Table, promise: Array, t: Step, key: Bits) -> int:
    """a′: the caller's if given, or else drawn. A real step that is not done promises it."""
    if t.terminated:
        action = 0  # No target looks at its value.
    elif t.next_action == NO_ACTION:
        action = behave(table, t.next_state, key)
    else:
        action = t.next_action
    if t.real:
        slot = promise[0]
        slot["state"], slot["action"] = t.next_state, action
        slot["valid"] = not (t.terminated or t.truncated)
    return action


def keep_promise(memory: Any, state: int) -> int:
    """The `promised_action` hook of a memory with a `promise`."""
    slot = memory.promise[0]
    return i64(slot["action"]) if slot["valid"] and slot["state"] == state else NO_ACTION
