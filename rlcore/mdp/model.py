"""The finite Markov decision process."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Bools, Floats, read_only
from rlcore.encoding import digest
from rlcore.labels import Label, as_label
from rlcore.mdp import matrices, tables
from rlcore.mdp.cells import Cells, compact
from rlcore.mdp.endings import endless_states
from rlcore.mdp.outcomes import EPSILON, SUM_TOLERANCE, Outcomes, checked_outcomes
from rlcore.mdp.problem import Problem
from rlcore.mdp.spec import Spec, check_size
from rlcore.mdp.world import World, expected_rewards, make_world
from rlcore.text import counted


def _content(labels: Sequence[Label]) -> Any:
    return digest(labels) if isinstance(labels, Cells) else labels


@attrs.frozen(init=False, repr=False)
class MDP(Problem):
    """States, actions, outcomes and a discount, validated once. Build one with a `from_` method.

    `start` is (S,) probabilities, or None: there is no default start.
    """

    entries: Outcomes = attrs.field(eq=digest)
    n_actions: int
    gamma: float
    start: Floats | None = attrs.field(converter=read_only, eq=digest)
    state_labels: Sequence[Label] = attrs.field(eq=_content)
    action_labels: Sequence[Label]
    expected_rewards: Floats = attrs.field(init=False, eq=False)  # (S, A), and 0 where illegal.

    def __init__(
        self,
        entries: Outcomes,
        n_actions: int,
        gamma: float,
        start: Any = None,
        state_labels: Sequence[Label] | None = None,
        action_labels: Sequence[Label] | None = None,
    ) -> None:
        """Take over the arrays of `entries`. Labels are distinct, immutable and hashable."""
        n_actions = checks.integer("n_actions", n_actions, 1)
        n_states = (len(entries.offsets) - 1) // n_actions
        check_size(n_states, n_actions)
        states = _labels("state", state_labels, n_states)
        actions = _labels("action", action_labels, n_actions)

        def place(pair: int) -> str:
            return f"state {states[pair // n_actions]!r}, action {actions[pair % n_actions]!r}"

        gamma = checks.number("gamma", gamma, 0, 1)
        entries = checked_outcomes(entries, n_actions, place)
        self.__attrs_init__(entries, n_actions, gamma, _start(start, states), states, actions)
        rewards = read_only(expected_rewards(entries)).reshape(n_states, n_actions)
        object.__setattr__(self, "expected_rewards", rewards)

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        R: Any,
        *,
        gamma: float,
        terminal: Any = (),
        start: Any = None,
        legal: Any = None,
    ) -> MDP:
        """A model from P (S, A, S), and R (S, A) or (S, A, S).

        `terminal` is a list of indices or a mask, `start` an index or (S,) probabilities, and
        `legal` an (S, A) mask. The rows of terminal states and illegal actions are ignored.

        >>> P = [[[0.25, 0.75]], [[0, 0]]]
        >>> MDP.from_arrays(P, [[-1], [0]], gamma=1, terminal=[1]).outcomes(0, 0)
        ((0.25, 0, -1.0, False), (0.75, 1, -1.0, True))
        """
        return cls(*matrices.dense_outcomes(P, R, terminal, legal), gamma, start)

    @classmethod
    def from_sparse(
        cls,
        P: Any,
        R: Any,
        *,
        gamma: float,
        terminal: Any = (),
        start: Any = None,
        legal: Any = None,
    ) -> MDP:
        """As `from_arrays`, from a SciPy matrix P (S·A, S) whose row is s·A + a, and R (S, A)."""
        return cls(*matrices.sparse_outcomes(P, R, terminal, legal), gamma, start)

    @classmethod
    def from_toolbox(
        cls,
        P: Any,
        R: Any,
        *,
        gamma: float,
        terminal: Any = (),
        start: Any = None,
        legal: Any = None,
    ) -> MDP:
        """As `from_arrays`, in pymdptoolbox's layout.

        P is (A, S, S) or a list of A sparse matrices. R is (S,), (S, A), or laid out as P.
        """
        return cls(*matrices.toolbox_outcomes(P, R, terminal, legal), gamma, start)

    @classmethod
    def from_table(
        cls,
        table: tables.Table,
        *,
        gamma: float,
        start: Any = None,
        max_states: int = tables.MAX_EXPLORED,
    ) -> MDP:
        """A model from `{state: {action: [(p, next_state, reward, terminated), ...]}}`.

        `table` may also be a function from a state to its inner mapping. It is explored from
        `start`, a label or `{label: p}`, and refused if it leads to more than `max_states`.
        A missing action is illegal, and a state with no action is terminal.

        >>> countdown = lambda n: {"tick": [(1, n - 1, -1, n == 1)]}
        >>> MDP.from_table(countdown, gamma=1, start=3).terminal.tolist()
        [True, False, False, False]
        """
        rows = tables.table_rows(table, start, max_states)
        return cls(gamma=gamma, **tables.model_arguments(rows, start))

    def to_arrays(self) -> tuple[Floats, Floats]:
        """Dense P (S, A, S) and mean rewards R (S, A), with the same values as this model.

        A terminal state stays put and pays 0. An illegal action stays put and pays -inf. If an
        outcome ends the episode in a state that is not terminal, it leads instead to one
        absorbing state, added last.
        """
        return matrices.dense_arrays(self.entries, self.expected_rewards, self.spec)

    @property
    def phases(self) -> tuple[MDP, ...]:
        return (self,)

    @property
    def n_states(self) -> int:
        return len(self.state_labels)

    @cached_property
    def spec(self) -> Spec:
        counts = np.diff(self.entries.offsets).reshape(-1, self.n_actions)
        certain = counts.max() <= 1 and not len(self.entries.reward_deviations)
        return Spec(self.n_states, self.n_actions, self.gamma, counts > 0, deterministic=certain)

    @cached_property
    def world(self) -> World:
        """The model as compiled code samples it."""
        return make_world(self.entries, self.n_actions, self.start, self.spec.deterministic)

    @cached_property
    def endless(self) -> tuple[Bools, Bools]:
        """Masks of the states that cannot reach an ending, and of those that can reach these."""
        return endless_states(self.entries, self.n_actions)

    def state_index(self, label: Label) -> int:
        """The index of the state with this label."""
        return _find("state", label, self._state_indices)

    def action_index(self, label: Label) -> int:
        """The index of the action with this label."""
        return _find("action", label, self.action_labels)

    @cached_property
    def _state_indices(self) -> Sequence[Label] | dict[Label, int]:
        if isinstance(self.state_labels, tuple):  # Other sequences search quickly by themselves.
            return {label: s for s, label in enumerate(self.state_labels)}
        return self.state_labels

    def outcomes(self, s: int, a: int) -> tuple[tuple[float, int, float, bool], ...]:
        """Rows of (probability, next state, mean reward, terminated); none if `a` is illegal."""
        s, a = checks.index("state", s, self.n_states), checks.index("action", a, self.n_actions)
        entries, pair = self.entries, s * self.n_actions + a
        rows = slice(entries.offsets[pair], entries.offsets[pair + 1])
        columns = entries.probabilities, entries.next_states, entries.rewards, entries.terminated
        return tuple(zip(*(column[rows].tolist() for column in columns), strict=True))

    def __repr__(self) -> str:
        sizes = f"{counted(self.n_states, 'state')}, {counted(self.n_actions, 'action')}"
        return f"MDP({sizes}, gamma={self.gamma})"


def _labels(kind: str, labels: Sequence[Label] | None, count: int) -> Sequence[Label]:
    if labels is None:
        return range(count)
    if len(labels) != count:
        raise ValueError(f"there are {len(labels)} {kind} labels for {count} {kind}s")
    return compact(labels) if isinstance(labels, list | tuple) else labels


def _find(kind: str, label: Any, labels: Sequence[Label] | dict[Label, int]) -> int:
    label = as_label(label, f"a {kind}")
    try:
        return labels[label] if isinstance(labels, dict) else labels.index(label)
    except (KeyError, ValueError):
        raise ValueError(f"no {kind} has the label {label!r}") from None


def _start(start: Any, labels: Sequence[Label]) -> Floats | None:
    """(S,) probabilities from an index, or from probabilities that may be a little off."""
    if start is None:
        return None
    if np.isscalar(start):
        certain = np.zeros(len(labels))
        certain[checks.index("start", start, len(labels))] = 1.0
        return certain
    chances = checks.floats("start", start)
    if chances.shape != (len(labels),):
        raise ValueError(
            f"start must be an index or {len(labels)} probabilities, not {chances.shape}"
        )
    if not (chances >= 0).all():
        s = int((chances >= 0).argmin())
        raise ValueError(f"start: state {labels[s]!r} has the probability {chances[s]}")
    total = chances.cumsum()[-1]
    if not abs(total - 1) <= SUM_TOLERANCE:
        raise ValueError(f"start: probabilities sum to {total:.9g}, not 1")
    return chances if abs(total - 1) <= np.count_nonzero(chances) * EPSILON else chances / total
