"""Find a state's row in a table of fixed size, and check what is done there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from rlcore import checks
from rlcore.agents.state.version import Version
from rlcore.labels import Label
from rlcore.mdp import Spec
from rlcore.mdp.sampling import why_illegal
from rlcore.transition import NO_ACTION, StepFields, Transition

R = TypeVar("R")


class Rows:
    """States are their own row numbers."""

    __slots__ = ("count", "legal", "n_actions", "terminal")

    legal: Any  # A byte for each pair. Python indexes these faster than it does an array.
    terminal: Any  # A byte for each row.

    def __init__(self, spec: Spec) -> None:
        self.count, self.n_actions = len(spec.legal), spec.n_actions
        self.legal, self.terminal = spec.legal.reshape(-1).data, spec.terminal.data

    @property
    def labels(self) -> Sequence[Label]:
        return range(self.count)

    def read(
        self, version: Version, state: Any, reader: Callable[..., R], argument: Any
    ) -> R | None:
        """`reader(memory, row, argument)`, or None for a terminal state."""
        if type(state) is not int or not 0 <= state < self.count:
            state = checks.index("state", state, self.count)
        return None if self.terminal[state] else version.peek(reader, state, argument)

    def place(self, version: Version, t: Transition) -> tuple[Rows, Version, StepFields]:
        """The rows and the version in which the transition's states stand, and its Step."""
        s, following = t.state, t.next_state
        if not (type(s) is type(following) is int and 0 <= s < self.count > following >= 0):
            checks.index("state", s, self.count)
            checks.index("next_state", following, self.count)
        return self, version, self.step(t, s, following)

    def step(self, t: Transition, s: int, following: int) -> StepFields:
        a, next_action, n_actions = t.action, t.next_action, self.n_actions
        if a >= n_actions or not self.legal[s * n_actions + a]:
            checks.index("action", a, n_actions)
            raise ValueError(why_illegal(t.state, a, self.terminal[s]))
        terminated = t.terminated or bool(self.terminal[following])
        if next_action is None:
            next_action = NO_ACTION
        else:
            checks.index("next_action", next_action, n_actions)
            if not (terminated or self.legal[following * n_actions + next_action]):
                raise ValueError(f"next_{why_illegal(t.next_state, next_action, False)}")
        return s, a, t.reward, following, terminated, t.truncated, next_action, True
