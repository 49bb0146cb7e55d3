"""Walk through all the outcomes that a model knows for a pair."""

from __future__ import annotations

from typing import Any

from rlcore.agents.models.base import imagine
from rlcore.agents.models.counted import Counted, linked
from rlcore.jit import generic, i64, u64
from rlcore.transition import NO_ACTION, Step


@generic
def branch(model: Any, state: int, action: int, link: int) -> tuple[Step, float, int]:
    """An outcome, its chance, and the link to the next. Link 0 begins the walk and ends it."""
    return imagine(model, state, action, u64(0)), 1.0, 0


@branch.register(Counted)
def _branch(model: Counted, state: int, action: int, link: int) -> tuple[Step, float, int]:
    chain = model.chains[u64(state), u64(action)]
    outcome = linked(model, link if link else i64(chain["link"]))
    reward, next_state = outcome["reward"], i64(outcome["next_state"])
    t = Step(state, action, reward, next_state, outcome["terminated"], False, NO_ACTION, False)
    return t, outcome["count"] / chain["count"], i64(outcome["link"])
