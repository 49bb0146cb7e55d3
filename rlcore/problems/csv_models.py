"""A model from a CSV file with one row for each outcome."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Bools, Ints
from rlcore.labels import Label
from rlcore.mdp import MDP
from rlcore.mdp.outcomes import PairError
from rlcore.mdp.tables import Rows, model_arguments
from rlcore.problems.sheets import Column, Sheet, read_sheet
from rlcore.problems.text import PathLike, fault, naming, read_text
from rlcore.problems.values import flag_from, label_from, numbers_from, require_one_reading

MAX_BYTES = 2**30
COLUMNS = "state", "action", "next_state", "probability", "reward"


def load_mdp(path: PathLike, *, gamma: float, start: Any = None) -> MDP:
    """A model from the columns state, action, next_state, probability, reward and terminated.

    The last is optional. A state with no row of its own is terminal. A cell that holds a whole
    number is an int label, and any other a str. `start` is a label or `{label: p}`, in which a
    str is read as a cell is, so that text from a command line can name any state.
    """
    gamma = checks.number("gamma", gamma, 0, 1)
    with naming(path):
        sheet = read_sheet(
            read_text(path, MAX_BYTES), COLUMNS, ["terminated"], numeric=["probability", "reward"]
        )
        rows = _rows(sheet)
        arguments = model_arguments(rows, _start(start))
        try:
            return MDP(gamma=gamma, **arguments)
        except PairError as error:
            s, a = divmod(error.pair, arguments["n_actions"])
            in_state = rows.states == rows.state_labels.index(arguments["state_labels"][s])
            in_action = rows.actions == rows.action_labels.index(arguments["action_labels"][a])
            line = sheet.columns["state"].lines[(in_state & in_action).argmax()]
            raise fault(int(line), str(error)) from None


def _rows(sheet: Sheet) -> Rows:
    state, action, next_state, probability, reward = (sheet.columns[name] for name in COLUMNS)
    states: dict[Label, int] = {}
    actions: dict[Label, int] = {}
    s, a = _positions(state, states), _positions(action, actions)
    n_live, next_states = len(states), _positions(next_state, states)
    chances, rewards = numbers_from(probability), numbers_from(reward)
    require_one_reading(reward, probability, sheet.delimiter)
    if (chances < 0).any():
        raise probability.fault(int((chances < 0).argmax()), "is negative")
    rows = Rows(list(states), list(actions), s, a, next_states, chances, rewards, _endings(sheet))
    _refuse_misspelt_states(rows, n_live, next_state)
    return rows


def _positions(column: Column, labels: dict[Label, int]) -> Ints:
    """Each row's position in `labels`, which gains those that are new."""
    positions = [labels.setdefault(label, len(labels)) for label in column.parse(label_from)]
    return np.array(positions, np.uint32)[column.codes]


def _endings(sheet: Sheet) -> Bools:
    if column := sheet.columns.get("terminated"):
        return np.array(column.parse(flag_from))[column.codes]
    for position, name in enumerate(sheet.header, 1):
        if get_close_matches(name, ["terminated", "terminal", "is_done", "done"], cutoff=0.8):
            cause = f"name the column {name!r} terminated if it marks endings, or else remove it"
            raise fault(sheet.header_line, cause, position)
    return np.zeros(len(sheet.columns["state"].codes), np.bool_)


def _refuse_misspelt_states(rows: Rows, n_live: int, column: Column) -> None:
    """A next state in the wrong letter case has no rows, and so would quietly end the episode."""
    labels = rows.state_labels
    ends = {x.casefold() for x in labels[n_live:] if isinstance(x, str)}
    twins = {
        x.casefold(): x for x in labels[:n_live] if isinstance(x, str) and x.casefold() in ends
    }
    suspects = [s for s in range(n_live, len(labels)) if str(labels[s]).casefold() in twins]
    if (wrong := np.isin(rows.next_states, suspects) & ~rows.terminated).any():
        row = int(wrong.argmax())
        twin = twins[str(labels[rows.next_states[row]]).casefold()]
        advice = "match its letter case, or mark this row terminated"
        raise column.fault(row, f"has no rows, but {twin!r} has: {advice}")


def _start(start: Any) -> Any:
    if isinstance(start, Mapping):
        return {_start(state): chance for state, chance in start.items()}
    return label_from(start.strip()) if isinstance(start, str) and start.strip() else start
