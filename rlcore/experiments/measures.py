"""How far an agent's values are from the exact ones."""

from __future__ import annotations

import math
from typing import ClassVar

import attrs
import numpy as np

from rlcore.arrays import Floats, Frozen, read_only
from rlcore.encoding import digest
from rlcore.mdp import Problem, as_problem
from rlcore.planning import solve
from rlcore.problems import Maze
from rlcore.training import Run


@attrs.frozen(repr=False)
class RmsError(Frozen):
    """The measure that `value_error` makes."""

    label: ClassVar[str] = "RMS error of V"

    exact: Floats = attrs.field(converter=read_only, eq=digest)  # (phases, S); NaN where unscored.

    def __call__(self, run: Run) -> float:
        v = run.state.v
        if len(v) != self.exact.shape[1] or len(self.exact) > len(run.problem.phases):
            raise ValueError(f"this value_error was made for another problem than {run.problem}")
        exact = self.exact[min(run.last_phase, len(self.exact) - 1)]
        errors = (v - exact)[~np.isnan(exact)]
        # A running sum adds from left to right, so that every machine gets the same bits.
        return math.sqrt(np.square(errors).cumsum()[-1] / len(errors))

    def __repr__(self) -> str:
        return f"value_error({self.exact.shape[1]:,} states)"


def value_error(problem: Problem) -> RmsError:
    """A measure for `compare`: √mean((V - V*)²) over the states that are not terminal.

    In a maze that changes, V* is that of the phase of the run's last step, and cells that are
    then walls are left out. So is a state whose exact value is -inf, which no agent can learn.

    >>> import rlcore as rl
    >>> maze = rl.parse_maze("S F")  # V* is -1 and 0, and the agent's V starts at 0.
    >>> value_error(maze)(rl.train(rl.QLearning(), maze, rl.key(0), steps=0)) == math.sqrt(1 / 2)
    True
    """
    exact = np.array([np.where(m.terminal, np.nan, solve(m).v) for m in as_problem(problem).phases])
    exact[np.isinf(exact)] = np.nan
    if isinstance(problem, Maze):
        exact[np.array([walls[tuple(problem.cells.T)] for walls in problem.walls])] = np.nan
    if np.isnan(exact).all(axis=1).any():
        raise ValueError("there is no error to measure: every state is terminal or worth -inf")
    return RmsError(exact)
