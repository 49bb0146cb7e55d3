"""One step of experience, as callers and as compiled rules see it."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np

from rlcore import checks
from rlcore.labels import as_label

NO_ACTION = -1


@attrs.frozen
class Transition:
    """What followed an action.

    `terminated` says that nothing comes after, so the target is the reward alone. `truncated`
    says that the episode was cut short, so the target still looks ahead. States are indices, or
    labels on a growing table. `next_action` is for SARSA, if the caller has already chosen it.

    >>> Transition(0, 1, -1.0, 2, truncated=True).done
    True
    """

    state: Any
    action: int
    reward: float
    next_state: Any
    terminated: bool = False
    truncated: bool = False
    next_action: int | None = None

    def __attrs_post_init__(self) -> None:
        # Converters would triple the cost of the usual case, in which nothing needs converting.
        if not (
            type(self.action) is int
            and (type(self.state) is int or as_label(self.state, "state") is self.state)
            and (
                type(self.next_state) is int
                or as_label(self.next_state, "next_state") is self.next_state
            )
            and type(self.terminated) is type(self.truncated) is bool
            and type(self.reward) is float
            and abs(self.reward) <= checks.LARGEST
            and self.action >= 0
            and self.next_action is None
        ):
            self._convert()

    def _convert(self) -> None:
        put, truth = object.__setattr__, isinstance(self.reward, bool | np.bool_)
        put(self, "state", as_label(self.state, "state"))
        put(self, "action", checks.integer("action", self.action))
        put(self, "reward", checks.number("reward", float(self.reward) if truth else self.reward))
        put(self, "next_state", as_label(self.next_state, "next_state"))
        put(self, "terminated", checks.flag("terminated", self.terminated))
        put(self, "truncated", checks.flag("truncated", self.truncated))
        put(self, "next_action", checks.optional_integer("next_action", self.next_action))

    @property
    def done(self) -> bool:
        """Whether the episode is over, for either reason."""
        return self.terminated or self.truncated


class Step(NamedTuple):
    """A checked transition in compiled code, where states are rows of the table."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool
    next_action: int  # Or NO_ACTION.
    real: bool  # False if a model made it up.


#: A Step as a plain tuple, which is quicker to make and which the garbage collector soon ignores.
StepFields: TypeAlias = tuple[int, int, float, int, bool, bool, int, bool]
