"""Find the optimal values, with a bound on their error."""

from __future__ import annotations

import argparse
import decimal
import inspect
from typing import Any

import numpy as np

import rlcore as rl
from rlcore.arrays import Array
from rlcore.cli import drawing, gym
from rlcore.cli.flags import values
from rlcore.cli.flags.parser import Parser, add_json_flag, given, refuse
from rlcore.cli.flags.problem import add_problem_flags, problem_from
from rlcore.cli.output import print_facts, print_json, print_table
from rlcore.cli.screen import print_maze
from rlcore.cli.waiting import compiling

METHODS: dict[str, Any] = {
    "auto": rl.solve,
    "value-iteration": rl.value_iteration,
    "policy-iteration": rl.policy_iteration,
}
PHASES = {"before": 0, "after": -1}
FEW_STATES = 20


def add_flags(parser: Parser) -> None:
    add_problem_flags(parser, swaps=False)
    add = parser.add_argument_group("planner").add_argument
    add("--phase", choices=PHASES, help="of a maze that changes: before or after the swap")
    add("--method", choices=METHODS, help="default: auto, the fastest")
    add("--tolerance", type=values.number, metavar="X", help="the largest error (default: 1e-6)")
    add("--horizon", type=values.positive_count, metavar="N", help="plan for so many steps")
    add("--sweeps", type=values.positive_count, metavar="N", help="stop value iteration there")
    parser.add_argument("--states", action="store_true", help="list each state's value and action")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    method = args.method or ("value-iteration" if args.sweeps else "auto")
    options = given(args, ("tolerance", "horizon", "sweeps"))
    taken = inspect.signature(METHODS[method]).parameters
    refuse((name for name in options if name not in taken), f"to --method {method}")
    problem = problem_from(args)
    phase = _phase(problem, args)
    with compiling():
        mdp = problem.phases[phase]
        solution = METHODS[method](mdp, **options)
    policy = np.atleast_2d(solution.policy)[0]  # With a horizon, the first move.
    facts = {
        "start_value": None if mdp.start is None else solution.start_value,
        "error_bound": solution.error_bound,
        "iterations": solution.iterations,
    }
    if args.horizon is None and (limit := gym.time_limit(args.gym)):
        facts["ignored_time_limit"] = limit
    if args.json:
        listing = {"states": _states(mdp, solution.v, policy)} if args.states else {}
        return print_json(facts | listing)
    if isinstance(problem, rl.Maze):
        print_maze(_arrows(problem, phase, solution.v, policy))
    if args.states or (not isinstance(problem, rl.Maze) and mdp.n_states <= FEW_STATES):
        rows = _states(mdp, solution.v, policy)
        print_table([[*rows[0]], *(_texts(**row) for row in rows)])
        print()
    # The value is in full, and the bound rounded up, so that what is printed is still true.
    bound = decimal.Context(2, decimal.ROUND_UP).create_decimal_from_float(solution.error_bound)
    value = None if mdp.start is None else repr(solution.start_value)
    print_facts(facts | {"start_value": value, "error_bound": float(bound)}, as_json=False)


def _phase(problem: rl.Problem, args: argparse.Namespace) -> int:
    if not (isinstance(problem, rl.Maze) and problem.changes):
        refuse(given(args, ["phase"]), "to a problem that does not change")
    elif args.phase is None:
        raise ValueError("this maze changes: pass --phase before or --phase after")
    return PHASES[args.phase or "before"]


def _arrows(maze: rl.Maze, phase: int, v: Array, policy: Array) -> Array:
    cells = drawing.canvas(maze, phase)
    acting = (policy >= 0) & ~maze.walls[phase][*maze.cells.T]
    drawing.draw_actions(cells, maze, acting, policy[acting])
    cells[*maze.cells[acting & np.isneginf(v)].T] = drawing.NO_WAY_OUT
    return cells


def _states(mdp: rl.MDP, v: Array, policy: Array) -> list[dict[str, Any]]:
    return [
        {"state": state, "value": value, "action": None if a < 0 else mdp.action_labels[a]}
        for state, value, a in zip(mdp.state_labels, v.tolist(), policy.tolist(), strict=True)
    ]


def _texts(state: Any, value: float, action: Any) -> tuple[str, float, str]:
    return str(state), value, "" if action is None else str(action)
