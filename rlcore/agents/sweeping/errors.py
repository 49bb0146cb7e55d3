"""A learner's error, found by letting its rule take a step and then undoing it.

So any one-step learner can be swept, and no rule is written a second time as an error.
"""

from __future__ import annotations

from typing import Any

from rlcore.agents.hooks import learn
from rlcore.agents.table import row, step_size
from rlcore.jit import kernel, u64
from rlcore.random.draws import Bits
from rlcore.transition import Step


@kernel
def step_error(learner: Any, saved: Any, t: Step, key: Bits) -> float:
    """The target less the estimate: how far the rule would move the entry, divided by α."""
    table, error = learner.table, 0.0
    for which in range(table.q.shape[1]):
        saved[which] = row(table, t.state, which)[u64(t.action)]
    learn(learner, t, key)
    for which in range(table.q.shape[1]):
        values, alpha = row(table, t.state, which), step_size(table, t.state, t.action, which)
        error += (values[u64(t.action)] - saved[which]) / alpha if alpha else 0.0
        values[u64(t.action)] = saved[which]
    return error
