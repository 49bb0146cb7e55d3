"""Replacing eligibility traces, kept as a trail of the pairs whose trace is still alive."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.base import Frame, Learner
from rlcore.agents.pile import Pile, cut, size
from rlcore.agents.table import Table, count_visit, row, step_size
from rlcore.agents.trail import checked_steps, empty_trail, extend, step_at
from rlcore.checks import setting
from rlcore.jit import kernel, u64
from rlcore.mdp import Spec
from rlcore.policies import entry
from rlcore.targets import td_target
from rlcore.transition import Step

FAINT = 2.0**-53  # A trace below this passes on less of δ than δ's own rounding error.


@attrs.frozen
class TraceLearner(Learner):
    """A learner that credits each error to earlier pairs, by traces that fade by γλ a step.

    λ is `trace_decay`. A trace is dropped below 2⁻⁵³, so a step updates at most 37 / (1 - γλ)
    pairs. At γλ = 1 none fades, and it updates every pair of the episode so far.

    A pair keeps the α of its last visit, as in the forward view. Each transition must follow from
    the last.
    """

    trace_decay: float = setting(checks.number, 0, 1, default=0.9)

    def trail(self, frame: Frame) -> Pile:
        return empty_trail(frame.n_states * frame.n_actions, trace=float, alpha=float)

    def updates_per_step(self, spec: Spec) -> int:
        return int(min(spec.legal.size, 37 / max(1 - spec.gamma * self.trace_decay, FAINT)))

    def check_memory(self, memory: Any) -> None:
        pairs = checked_steps(memory.table, memory.trail)
        if len(np.unique(pairs[["state", "action"]])) < len(pairs):
            raise ValueError("a state and action has two traces")
        for name in "trace", "alpha":
            if ((pairs[name] < 0) | (pairs[name] > 1)).any():
                raise ValueError(f"every {name} of the episode in progress must be from 0 to 1")


@kernel
def trace_update(table: Table, trail: Pile, trace_decay: float, t: Step, next_value: float) -> None:
    """δ = r + γ·next_value - Q(s, a) and z(s, a) ← 1. Then Q ← Q + αδz and z ← γλz everywhere."""
    target = td_target(t.reward, t.terminated, table.gamma, next_value)
    error = target - entry(row(table, t.state), t.action)
    fade = 0.0 if t.terminated or t.truncated else table.gamma * trace_decay
    _credit_others(table, trail, t, error, fade)
    alpha = step_size(table, t.state, t.action)
    row(table, t.state)[u64(t.action)] += alpha * error
    count_visit(table, t.state, t.action)
    if fade >= FAINT:
        pair = extend(trail, t)
        pair["trace"], pair["alpha"] = fade, alpha


@kernel
def _credit_others(table: Table, trail: Pile, t: Step, error: float, fade: float) -> None:
    """Update and fade the earlier pairs. Drop the faint ones, and the one that `t` replaces."""
    kept = 0
    for i in range(size(trail)):
        pair = step_at(trail, i)
        state, action, trace = pair["state"], pair["action"], pair["trace"]
        if state != t.state or action != t.action:
            table.q[state, 0, action] += pair["alpha"] * error * trace
            if trace * fade >= FAINT:
                trail.items[u64(kept)] = pair
                step_at(trail, kept)["trace"] = trace * fade
                kept += 1
    cut(trail, kept)
