"""An agent is frozen settings that know how to make a blank memory."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.table import DoubleTable, Table
from rlcore.arrays import Floats, Frozen, read_only
from rlcore.checks import setting
from rlcore.encoding import digest
from rlcore.mdp import Spec
from rlcore.policies import EpsilonGreedy, Policy, as_policy
from rlcore.schedules import Rate, as_rate, compile_rate, counts_visits

MAX_PLANNING_STEPS = 10**7  # For each real step, so that Ctrl-C is answered within a second.


class Frame(NamedTuple):
    """What a memory is made to fit. A growing table moves to a larger frame now and then."""

    n_states: int
    n_actions: int
    gamma: float
    deterministic: bool


class Agent(Frozen):
    """The base of every agent."""

    __slots__ = ()

    #: The name on the command line, where that is not the class's own in lower case.
    command: ClassVar[str | None] = None

    @property
    def base_learner(self) -> Learner:
        """The learner whose settings the tables follow."""
        raise NotImplementedError

    def memory(self, frame: Frame) -> Any:
        """A blank memory. Each table in it is then given its initial values.

        The first table is the one that the agent reports. An array that depends on the number of
        states has them on its first axis.
        """
        raise NotImplementedError

    def updates_per_step(self, spec: Spec) -> int:
        """About the most that a real step leads to. It sizes the chunks between Ctrl-C checks."""
        return 1 + planning_steps_of(self)

    def check_memory(self, memory: Any) -> None:
        """Raise a ValueError if a memory from a file could lead compiled code astray.

        Tables, the sizes of piles, and record fields that are indices have been checked already.
        """


def as_agent(agent: Any) -> Agent:
    if not isinstance(agent, Agent):
        raise TypeError(f"expected an agent such as rl.QLearning(), not {checks.describe(agent)}")
    return agent


def planning_steps_of(agent: Agent) -> int:
    """An agent with a model has the setting `planning_steps`."""
    return getattr(agent, "planning_steps", 0)


def _initial_values(name: str, value: Any) -> float | Floats:
    if np.isscalar(value) or value is None:
        return checks.number(name, value)
    values = checks.floats(name, value)
    if values.ndim == 0:
        return checks.number(name, float(values))
    # An illegal action may hold -inf, so that one agent's `q` can start another.
    if not ((abs(values) <= checks.LARGEST) | np.isneginf(values)).all():
        raise ValueError(f"{name} must hold finite numbers, but has a NaN or an infinity")
    return read_only(values)


def _brief(values: float | Floats) -> str:
    return repr(values) if isinstance(values, float) else f"<array {values.shape}>"


@attrs.frozen(kw_only=True)
class Learner(Agent):
    """An agent that learns action values straight from experience.

    `alpha` is the step size, and `behavior` the policy that it follows. Each value starts at
    `initial_q`, a number or an array, plus or minus a uniform draw of up to `initial_noise`.
    """

    #: 2 for a rule that keeps a DoubleTable.
    n_tables: ClassVar[int] = 1

    alpha: Rate = setting(as_rate, default=0.1)
    behavior: Policy = setting(as_policy, default=EpsilonGreedy(0.1))
    initial_q: Any = setting(_initial_values, default=0.0, eq=digest, repr=_brief)
    initial_noise: float = setting(checks.number, 0, default=0.0)

    @property
    def base_learner(self) -> Learner:
        return self

    def table(self, frame: Frame, *policies: Any, alpha: Rate | None = None) -> Table:
        """A blank table. Pass any other compiled policies that will be used on it."""
        shape = frame.n_states, self.n_tables, frame.n_actions
        step_sizes = compile_rate(self.alpha if alpha is None else alpha)
        behavior = self.behavior.compile()
        by_state = counts_visits((behavior, *policies))
        return (Table if self.n_tables == 1 else DoubleTable)(
            q=np.zeros(shape),
            gamma=frame.gamma,
            alpha=step_sizes,
            behavior=behavior,
            clock=np.zeros(1, np.int64),
            state_visits=np.zeros(frame.n_states, np.int64) if by_state else None,
            entry_visits=np.zeros(shape, np.int64) if counts_visits(step_sizes) else None,
        )


@attrs.frozen(kw_only=True)
class OneStepLearner(Learner):
    """A learner that needs no more than the step in hand, so a model can feed it steps."""


def as_one_step_learner(name: str, value: Any) -> OneStepLearner:
    if not isinstance(value, OneStepLearner):
        kind = checks.describe(value)
        raise TypeError(f"{name} must be a one-step learner such as rl.QLearning(), not {kind}")
    return value
