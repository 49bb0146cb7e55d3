"""Simulated steps that pay more or less than the model says."""

from __future__ import annotations

from rlcore.jit import kernel
from rlcore.transition import NO_ACTION, Step


@kernel
def with_bonus(t: Step, bonus: float) -> Step:
    reward = t.reward + bonus
    return Step(t.state, t.action, reward, t.next_state, t.terminated, False, NO_ACTION, False)
