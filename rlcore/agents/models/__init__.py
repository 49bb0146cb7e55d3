"""Models that an agent learns from its experience."""

from typing import TypeAlias

from rlcore.agents.base import Frame
from rlcore.agents.models.base import branch, imagine, knows, store, with_bonus
from rlcore.agents.models.counted import Counted
from rlcore.agents.models.last_outcome import LastOutcome
from rlcore.agents.models.tried import Tried, add_pair, draw_action, draw_legal, draw_state

Model: TypeAlias = LastOutcome | Counted


def blank_model(frame: Frame) -> Model:
    """The last outcome is enough only in a world that is known to be deterministic."""
    return (LastOutcome if frame.deterministic else Counted).blank(frame.n_states, frame.n_actions)
