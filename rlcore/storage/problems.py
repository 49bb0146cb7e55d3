"""A problem as JSON data and arrays, and back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Array
from rlcore.labels import Label, as_label
from rlcore.mdp import MDP, Outcomes, Problem
from rlcore.mdp.cells import Cells
from rlcore.problems import Maze, parse_maze
from rlcore.storage.settings import decode, encode


def encode_problem(problem: Problem, arrays: dict[str, Array]) -> dict[str, Any]:
    if type(problem) is Maze:
        return {"maze": problem.to_dict()}
    if type(problem) is not MDP:
        raise TypeError(f"only an MDP or a Maze can be saved, not {checks.describe(problem)}")
    arrays |= {f"problem.{name}": array for name, array in problem.entries._asdict().items()}
    arrays["problem.start"] = np.asarray(problem.start)
    fields = {
        name: _encode_labels(getattr(problem, name), f"problem.{name}", arrays)
        for name in ("state_labels", "action_labels")
    }
    return {"mdp": {"n_actions": problem.n_actions, "gamma": problem.gamma, **fields}}


def decode_problem(data: Mapping[str, Any], arrays: Mapping[str, Array]) -> Problem:
    """The inverse of `encode_problem`, through the checks that every new problem passes."""
    if "maze" in data:
        return parse_maze(**data["maze"])
    mdp = data["mdp"]
    entries = Outcomes(*(arrays[f"problem.{name}"] for name in Outcomes._fields))
    labels = (_decode_labels(mdp[name], arrays) for name in ("state_labels", "action_labels"))
    return MDP(entries, mdp["n_actions"], mdp["gamma"], arrays["problem.start"], *labels)


def _encode_labels(labels: Sequence[Label], path: str, arrays: dict[str, Array]) -> Any:
    if isinstance(labels, Cells):
        return encode(labels.array, path, arrays)
    return None if labels == range(len(labels)) else list(labels)


def _decode_labels(data: Any, arrays: Mapping[str, Array]) -> Sequence[Label] | None:
    labels = decode(data, arrays, {})
    if labels is None:
        return None
    if isinstance(labels, np.ndarray):
        return _cells(labels)
    if not isinstance(labels, tuple):
        raise TypeError(f"labels must be a list, not {checks.describe(labels)}")
    labels = tuple(map(as_label, labels))
    if len(set(labels)) < len(labels):
        raise ValueError("two states or two actions have the same label")
    return labels


def _cells(array: Array) -> Cells:
    if array.dtype == np.int32 and array.shape[1:] == (2,) and (array >= 0).all():
        places = array[:, 0].astype(np.int64) << 31 | array[:, 1]
        if (places[1:] > places[:-1]).all():
            return Cells(array)
    raise ValueError("the labels are not distinct cells in reading order")


def check_same(saved: Problem, wanted: Problem) -> None:
    """Refuse a run on one problem where a run on another is wanted."""
    if saved == wanted:
        return
    if not (isinstance(saved, Maze) and isinstance(wanted, Maze)):
        raise ValueError(f"the run is on another problem: {saved}, which differs from {wanted}")
    if (saved.rows, saved.format) != (wanted.rows, wanted.format):
        raise ValueError(f"the run is on another maze: the map of {saved} differs from {wanted}")
    ours, theirs = attrs.asdict(saved.rules), attrs.asdict(wanted.rules)
    rules = [f"{name}={ours[name]}, not {to}" for name, to in theirs.items() if ours[name] != to]
    raise ValueError(f"the run is on this maze with other rules: {'; '.join(rules)}")
