"""Turn what a caller passed into a board and the numbers to draw on it."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.state import AgentState, init
from rlcore.arrays import Array, Bools, Floats
from rlcore.mdp import MDP, as_problem
from rlcore.planning import Estimate, Solution, action_values
from rlcore.plot.board import Board, board_of
from rlcore.problems import Maze
from rlcore.random import split
from rlcore.training.run import Result, Run

UNCHANGED = "unvisited or unchanged"
WITHIN_NOISE = "unvisited or within the initial noise"


@attrs.frozen(eq=False)
class Scene:
    """Arrays here cover all of the problem's states, and not only those on the board."""

    mdp: MDP
    board: Board
    table: Array  # (S, A) action values, or (S,) values or actions.
    actions: Array | None  # (S,), where the table came with a policy of its own.
    unchanged: Bools
    unchanged_label: str = UNCHANGED

    @property
    def best(self) -> Floats:
        """The largest entry of each state on the board."""
        return self.table.reshape(len(self.table), -1).max(axis=1)[self.board.states]


def scene_of(subject: Any, learned: Any, phase: int | None, window: Any) -> Scene:
    problem, learned = _pair(subject, learned)
    phase = _phase(problem, learned, phase)
    mdp, board = problem.phases[phase], board_of(problem, phase, window)
    if isinstance(learned, Result | AgentState):
        return _agent_scene(mdp, board, learned)
    if isinstance(learned, Estimate):
        unvisited = learned.visits == 0
        return Scene(mdp, board, _fitted(mdp, learned.v), learned.policy, unvisited, "unvisited")
    nowhere = np.zeros(mdp.n_states, np.bool_)
    if isinstance(learned, Solution):
        first_moves = np.atleast_2d(learned.policy)[0]  # A horizon gives a row for each step.
        return Scene(mdp, board, _fitted(mdp, learned.q), first_moves, nowhere)
    return Scene(mdp, board, _array(mdp, learned), None, nowhere)


def _pair(subject: Any, learned: Any) -> tuple[Any, Any]:
    if learned is None:
        if not isinstance(subject, Run):
            raise TypeError(
                "pass a Run, or a problem and then a Run, AgentState, Solution or array, "
                f"not {checks.describe(subject)} alone"
            )
        return subject.problem, subject
    problem: Any = as_problem(subject)
    if isinstance(learned, Run) and not _same_states(problem, learned.problem):
        raise ValueError(f"the run was trained on {learned.problem!r}, which has other states")
    return problem, learned


def _same_states(one: Any, other: Any) -> bool:
    """States that are bare indices, as Gymnasium's are, can be laid on any grid of their number."""
    return other.state_labels in (range(one.n_states), one.state_labels)


def _phase(problem: Maze | MDP, learned: Any, phase: int | None) -> int:
    """The phase asked for, or else that which was solved, or that of the last step learned from."""
    if phase is not None:
        return checks.index("phase", phase, len(problem.phases))
    if len(problem.phases) == 1:
        return 0
    fits = [isinstance(learned, Solution) and _solves(mdp, learned) for mdp in problem.phases]
    if sum(fits) == 1:
        return fits.index(True)
    if isinstance(learned, Result):
        return problem.last_phase(learned.episodes, learned.steps, learned.position.length > 0)
    if isinstance(learned, AgentState) and problem.swap[0] == checks.MOST:
        return problem.last_phase(0, learned.steps, True)
    raise ValueError("this maze changes: pass phase=0 for its first walls, or 1 for its last")


def _solves(mdp: MDP, solution: Solution) -> bool:
    q, slack = action_values(mdp, _fitted(mdp, solution.v)), 2 * solution.error_bound
    return slack < np.inf and np.allclose(q, solution.q, atol=slack)


def _fitted(mdp: MDP, table: Array) -> Array:
    shapes = (mdp.n_states,), (mdp.n_states, mdp.n_actions)
    if table.shape not in shapes:
        raise ValueError(f"{mdp!r} needs shape {shapes[0]} or {shapes[1]}, not {table.shape}")
    return table


def _array(mdp: MDP, given: Any) -> Array:
    table = _fitted(mdp, checks.floats("what is to be drawn", given))
    if table.ndim == 2:
        table[~mdp.legal] = -np.inf
    for s, *_ in np.argwhere(~(table < np.inf))[:1]:
        raise ValueError(f"state {mdp.state_labels[s]!r} has a value that is NaN or +inf")
    whole = table.ndim == 1 and np.asarray(given).dtype.kind in "iu"
    return table.astype(np.int64) if whole else table


def _agent_scene(mdp: MDP, board: Board, learned: Result | AgentState) -> Scene:
    state = learned.state if isinstance(learned, Result) else learned
    q, (unchanged, label) = state.q, _unchanged(learned, state)
    if state.spec.n_states is None:  # A growing table has rows only for the states that it met.
        rows = [_state_index(mdp, label) for label in state.state_labels]
        q = _spread(q, rows, mdp.n_states, 0.0)
        unchanged = _spread(unchanged, rows, mdp.n_states, True)
    q = np.where(mdp.legal, _fitted(mdp, q), -np.inf)
    return Scene(mdp, board, q, q.argmax(axis=1), unchanged, label)


def _unchanged(learned: Result | AgentState, state: AgentState) -> tuple[Bools, str]:
    """Agents count no visits, so a row that never changed is the nearest thing to be known."""
    learner, tables = state.agent.base_learner, state.tables
    if not isinstance(learner.initial_q, float):  # Values given state by state are worth seeing.
        return np.zeros(tables.shape[1], np.bool_), UNCHANGED
    if learner.initial_noise and isinstance(learned, Run):
        first = init(state.agent, state.spec, split(learned.key, 3)[0])
        return (tables == first.tables).all(axis=(0, 2)), UNCHANGED
    near = (abs(tables - learner.initial_q) <= learner.initial_noise) | np.isneginf(tables)
    return np.all(near, axis=(0, 2)), WITHIN_NOISE if learner.initial_noise else UNCHANGED


def _state_index(mdp: MDP, label: Any) -> int:
    if isinstance(label, int):
        return checks.index("a state of the agent", label, mdp.n_states)
    return mdp.state_index(label)


def _spread(known: Array, rows: list[int], count: int, fill: Any) -> Array:
    full = np.full((count, *known.shape[1:]), fill)
    full[rows] = known
    return full


def action_values_of(scene: Scene, purpose: str) -> Floats:
    if scene.table.ndim == 1:
        raise ValueError(f"{purpose} needs (S, A) action values: see rl.action_values(problem, v)")
    return scene.table
