"""The public names for writing an agent of your own. See docs/own_agents.md.

An agent is settings (a subclass of `OneStepLearner`, `Learner` or `Agent`), a memory (a NamedTuple
of tables, arrays and numbers) and a rule, which is registered on `learn` for that memory's class.
"""

from rlcore.agents.base import Agent, Frame, Learner, OneStepLearner
from rlcore.agents.dyna_q import ModelBased
from rlcore.agents.hooks import (
    ANY_STATE,
    actor,
    awaited_state,
    experience,
    learn,
    promised_action,
    remember,
    simulate,
)
from rlcore.agents.models import (
    Tried,
    add_pair,
    blank_model,
    draw_action,
    draw_legal,
    draw_state,
    imagine,
    knows,
    store,
    with_bonus,
)
from rlcore.agents.pile import Pile, cut, empty_pile, push, record, size
from rlcore.agents.promise import keep_promise, next_action, no_promise
from rlcore.agents.table import (
    Table,
    behave,
    count_visit,
    estimates,
    move_toward,
    progress_at,
    row,
    step_size,
    td_update,
)
from rlcore.checks import integer, number, setting
from rlcore.jit import kernel
from rlcore.jit.users import RuleError
from rlcore.policies import ILLEGAL, argmax, as_policy, expectation, maximum
from rlcore.random.draws import Bits, below, fold_in, normal, uniform
from rlcore.schedules import as_rate
from rlcore.targets import td_target, toward
from rlcore.transition import NO_ACTION, Step

__all__ = [
    "ANY_STATE",
    "ILLEGAL",
    "NO_ACTION",
    "Agent",
    "Bits",
    "Frame",
    "Learner",
    "ModelBased",
    "OneStepLearner",
    "Pile",
    "RuleError",
    "Step",
    "Table",
    "Tried",
    "actor",
    "add_pair",
    "argmax",
    "as_policy",
    "as_rate",
    "awaited_state",
    "behave",
    "below",
    "blank_model",
    "count_visit",
    "cut",
    "draw_action",
    "draw_legal",
    "draw_state",
    "empty_pile",
    "estimates",
    "expectation",
    "experience",
    "fold_in",
    "imagine",
    "integer",
    "keep_promise",
    "kernel",
    "knows",
    "learn",
    "maximum",
    "move_toward",
    "next_action",
    "no_promise",
    "normal",
    "number",
    "progress_at",
    "promised_action",
    "push",
    "record",
    "remember",
    "row",
    "setting",
    "simulate",
    "size",
    "step_size",
    "store",
    "td_target",
    "td_update",
    "toward",
    "uniform",
    "with_bonus",
]
