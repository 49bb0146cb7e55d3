"""What an agent must know of a world with no model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Bools, Frozen, read_only
from rlcore.encoding import digest
from rlcore.labels import Label, as_label
from rlcore.text import counted

MAX_PAIRS = 2**28  # Of states and actions: a table of 2 GiB.


def check_size(n_states: int, n_actions: int) -> None:
    """Refuse a problem that is too large, before anything is allocated for it."""
    if n_states * n_actions > MAX_PAIRS:
        raise ValueError(
            f"{n_states:,} states with {n_actions:,} actions are past the limit of "
            f"{MAX_PAIRS:,} state-action pairs"
        )


def terminal_mask(terminal: Any, n_states: int) -> Bools:
    """(S,) bools from a list of indices, or from such a mask."""
    if not isinstance(terminal, np.ndarray):
        terminal = _listed(terminal)
    states = np.asarray(terminal)
    if states.dtype == np.bool_:
        return checks.mask("terminal", states, (n_states,))
    mask = np.zeros(n_states, np.bool_)
    if states.size:
        if states.dtype.kind not in "iu" or states.ndim != 1:
            raise TypeError(f"terminal must hold indices or bools, not {checks.describe(terminal)}")
        for extreme in states.min(), states.max():
            checks.index("a terminal state", extreme, n_states)
        mask[states] = True
    return mask


def legal_mask(legal: Any, shape: tuple[int, int]) -> Bools:
    """(S, A) bools, from those or from zeros and ones."""
    mask = checks.rectangular("legal", legal)
    if mask.dtype.kind in "iu" and np.isin(mask, (0, 1)).all():
        mask = mask == 1
    return checks.mask("legal", mask, shape)


def _listed(terminal: Any) -> list[Any]:
    if isinstance(terminal, str) or not isinstance(terminal, Iterable):
        raise TypeError(f"terminal must be a list of states, not {checks.describe(terminal)}")
    return list(terminal)


def _content(value: Any) -> Any:
    return digest(value) if isinstance(value, np.ndarray) else value


@attrs.frozen(init=False, repr=False)
class Spec(Frozen):
    """The sizes, discount and legal actions of a world that only you can step.

    With a number of states, `legal` becomes an (S, A) mask and `terminal` an (S,) mask. A state
    with no legal action is terminal, and a terminal state has no legal action.

    With `n_states=None`, states are labels and the tables grow. `legal` is then None or a function
    from a label to A bools, and `terminal` is a set of labels.

    `deterministic` lets Dyna keep only the last outcome of each action.

    >>> Spec(3, 2, 0.9, terminal=[2]).legal.tolist()
    [[True, True], [True, True], [False, False]]
    """

    n_states: int | None
    n_actions: int
    gamma: float
    legal: Any = attrs.field(converter=read_only, eq=_content)
    terminal: Any = attrs.field(converter=read_only, eq=_content)
    deterministic: bool

    def __init__(
        self,
        n_states: int | None,
        n_actions: int,
        gamma: float,
        legal: Any | Callable[[Any], Any] = None,
        terminal: Iterable[Any] = (),
        deterministic: bool = False,
    ) -> None:
        n_states = checks.optional_integer("n_states", n_states, 1)
        n_actions = checks.integer("n_actions", n_actions, 1)
        check_size(n_states or 1, n_actions)
        if n_states is not None:
            legal, terminal = _masks(legal, terminal, (n_states, n_actions))
        elif legal is None or callable(legal):
            terminal = frozenset(as_label(s, "a terminal state") for s in _listed(terminal))
        else:
            raise TypeError("with n_states=None, legal must be a function from a state to bools")
        gamma = checks.number("gamma", gamma, 0, 1)
        deterministic = checks.flag("deterministic", deterministic)
        self.__attrs_init__(n_states, n_actions, gamma, legal, terminal, deterministic)

    def legal_at(self, label: Label) -> Bools | None:
        """The legal actions of a growing table's state, or None for all of them."""
        if label in self.terminal:
            return np.zeros(self.n_actions, np.bool_)
        if self.legal is None:
            return None
        return checks.mask(f"legal({label!r})", self.legal(label), (self.n_actions,))

    def __repr__(self) -> str:
        states = "growing" if self.n_states is None else counted(self.n_states, "state")
        facts = [states, counted(self.n_actions, "action"), f"gamma={self.gamma}"]
        if ends := len(self.terminal) if self.n_states is None else self.terminal.sum():
            facts.append(f"{ends:,} terminal")
        if callable(self.legal) or (self.n_states and not self.legal[~self.terminal].all()):
            facts.append("with illegal actions")
        return f"Spec({', '.join(facts)}{', deterministic' * self.deterministic})"


def _masks(legal: Any, terminal: Any, shape: tuple[int, int]) -> tuple[Bools, Bools]:
    if callable(legal):
        raise TypeError("legal may be a function only with n_states=None: pass (S, A) bools")
    allowed = np.ones(shape, np.bool_) if legal is None else legal_mask(legal, shape)
    allowed[terminal_mask(terminal, shape[0])] = False
    return allowed, np.logical_not(allowed.any(axis=1))
