"""Models from rows that name their states and actions by labels."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlcore import checks
from rlcore.arrays import Bools, Floats, Ints
from rlcore.labels import Label, as_label
from rlcore.mdp.outcomes import Outcomes, offsets_of
from rlcore.mdp.spec import check_size

Table: TypeAlias = Mapping[Any, Any] | Callable[[Any], Any]

MAX_EXPLORED = 1_000_000  # The default limit on the states that a function may lead to.


class Rows(NamedTuple):
    """Outcomes in any order. States and actions are positions in their lists of labels."""

    state_labels: list[Label]
    action_labels: list[Label]
    states: Ints
    actions: Ints
    next_states: Ints
    probabilities: Floats
    rewards: Floats
    terminated: Bools


def model_arguments(rows: Rows, start: Any) -> dict[str, Any]:
    """All that `MDP` takes but the discount. `start` is None, a label or {label: probability}."""
    if not rows.action_labels:
        raise ValueError("the table has no state with an action")
    check_size(len(rows.state_labels), len(rows.action_labels))
    state_labels, state_indices = _numbered(rows.state_labels)
    action_labels, action_indices = _numbered(rows.action_labels)
    pairs = state_indices[rows.states] * len(action_labels) + action_indices[rows.actions]
    order = pairs.argsort(kind="stable")
    counts = np.bincount(pairs, minlength=len(state_labels) * len(action_labels))
    columns = state_indices[rows.next_states], rows.probabilities, rows.rewards, rows.terminated
    sorted_columns: list[Any] = [column[order] for column in columns]
    return {
        "entries": Outcomes._make([offsets_of(counts), *sorted_columns, np.zeros(0)]),
        "n_actions": len(action_labels),
        "start": None if start is None else _start_chances(_starts(start), state_labels),
        "state_labels": state_labels,
        "action_labels": action_labels,
    }


def table_rows(table: Table, start: Any, max_states: int) -> Rows:
    """The rows of a mapping, or those that a function leads to from the start."""
    reader = _Reader()
    if isinstance(table, Mapping):
        for label in [reader.mention(state) for state in table]:
            reader.read(label, table[label])
    elif not callable(table):
        raise TypeError(f"the table must be a mapping or a function, not {checks.describe(table)}")
    elif start is None:
        raise ValueError("a function is explored from its start: pass start=")
    else:
        _explore(reader, table, _starts(start), checks.integer("max_states", max_states, 1))
    return reader.rows()


def _explore(
    reader: _Reader, function: Callable[[Any], Any], starts: dict[Label, float], max_states: int
) -> None:
    """Breadth first. The function is never asked about a state in which no step can begin."""
    waiting = deque(map(reader.mention, starts))
    seen = set(waiting)
    while waiting:
        state = waiting.popleft()
        for label in reader.read(state, function(state)):
            if label not in seen:
                seen.add(label)
                waiting.append(label)
        if len(reader.states) > max_states:
            raise ValueError(
                f"the function leads to more than the limit of {max_states:,} states: "
                "bound them, or raise max_states"
            )


class _Reader:
    """Gathers rows, and numbers labels in order of first mention."""

    def __init__(self) -> None:
        self.states: dict[Label, int] = {}
        self.actions: dict[Label, int] = {}
        self._indices, self._numbers = array("q"), array("d")

    def mention(self, state: Any) -> Label:
        label = as_label(state, "a state")
        self.states.setdefault(label, len(self.states))
        return label

    def read(self, state: Label, choices: Any) -> list[Label]:
        """Take in one state's actions, and return the states in which an episode can go on."""
        if not isinstance(choices, Mapping):
            raise TypeError(
                f"state {state!r} must map actions to outcomes, not be {checks.describe(choices)}"
            )
        s, onward = self.states[state], []
        for action, outcomes in choices.items():
            try:
                a = self.actions.setdefault(as_label(action, "an action"), len(self.actions))
                onward += self._read_outcomes(s, a, outcomes)
            except (TypeError, ValueError, OverflowError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(
                    f"state {state!r}, action {action!r}: expected a list of (probability, "
                    f"next state, reward, terminated), not {checks.describe(outcomes)}: {error}"
                ) from None
        return onward

    def _read_outcomes(self, s: int, a: int, outcomes: Any) -> list[Label]:
        onward = []
        for probability, next_state, reward, terminated in outcomes:
            label = self.mention(next_state)
            ends = terminated if type(terminated) is bool else checks.flag("terminated", terminated)
            self._indices.extend((s, a, self.states[label], ends))
            self._numbers.extend((probability, reward))
            if probability and not ends:
                onward.append(label)
        return onward

    def rows(self) -> Rows:
        s, a, next_states, ends = np.array(self._indices).reshape(-1, 4).T
        probabilities, rewards = np.array(self._numbers).reshape(-1, 2).T
        labels = list(self.states), list(self.actions)
        return Rows(*labels, s, a, next_states, probabilities, rewards, ends != 0)


def _numbered(labels: list[Label]) -> tuple[Sequence[Label], Ints]:
    """Labels by index, and each one's index. Those that are 0 to n - 1 are their own indices."""
    count = len(labels)
    if all(type(label) is int and 0 <= label < count for label in labels):
        return range(count), np.array(labels)
    return labels, np.arange(count)


def _starts(start: Any) -> dict[Label, float]:
    chances = start if isinstance(start, Mapping) else {as_label(start, "start"): 1.0}
    return {
        as_label(state, "start"): checks.number(f"the probability of starting in {state!r}", p, 0)
        for state, p in chances.items()
    }


def _start_chances(starts: dict[Label, float], labels: Sequence[Label]) -> Floats:
    chances = np.array([starts.pop(label, 0.0) for label in labels])
    if starts:
        raise ValueError(f"start: no state has the label {next(iter(starts))!r}")
    return chances
