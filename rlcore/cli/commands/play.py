"""Watch the greedy policy walk."""

from __future__ import annotations

import argparse
import time

import rlcore as rl
from rlcore import checks
from rlcore.cli import drawing, screen
from rlcore.cli.flags import values
from rlcore.cli.flags.parser import Parser
from rlcore.cli.flags.run import add_run_flags, run_from
from rlcore.cli.output import print_table
from rlcore.cli.waiting import compiling
from rlcore.cli.walk import Walk, drawn, greedy_walk
from rlcore.problems.values import label_from
from rlcore.text import counted, printable


def add_flags(parser: Parser) -> None:
    add_run_flags(parser)
    add = parser.add_argument_group("walk").add_argument
    add("--from", dest="origin", metavar="STATE", help="begin there (default: at a start)")
    add("--walk-seed", type=values.count, default=0, metavar="N", help="draws the start and slips")
    add("--delay", type=values.number, default=0.05, metavar="SECONDS", help="default: 0.05 a step")


def run(args: argparse.Namespace) -> None:
    delay, key = checks.number("--delay", args.delay, 0, 60), rl.key(args.walk_seed)
    result = run_from(args, check=lambda problem: _origin(problem, args.origin))
    problem, phase = result.problem, result.last_phase
    with compiling():
        walk = greedy_walk(result, key, _origin(problem, args.origin))
    if isinstance(problem, rl.Maze) and screen.is_screen():
        _animate(walk, problem, phase, delay)
    else:
        _list_steps(walk, problem.phases[phase])
    if isinstance(problem, rl.Maze):
        screen.print_maze(drawn(walk, problem, phase))
    print(printable(_verdict(walk, problem)))


def _origin(problem: rl.Problem, text: str | None) -> int | None:
    if text is None:
        return None
    mdp = problem.phases[0]
    state = mdp.state_index(values.cell(text) if isinstance(problem, rl.Maze) else label_from(text))
    if mdp.terminal[state]:
        raise ValueError(f"--from: state {text} is terminal")
    return state


def _animate(walk: Walk, maze: rl.Maze, phase: int, delay: float) -> None:
    cells = drawing.canvas(maze, phase)
    with screen.borrowed_screen():
        for step, t in enumerate(walk.transitions, 1):
            here = maze.state_labels[t.state]
            cells[here] = drawing.WALKER
            screen.show(cells, here, f"step {step}: {maze.action_labels[t.action]} from {here}")
            for _ in range(10):  # A signal that comes just before a sleep does not cut it short.
                time.sleep(delay / 10)
            drawing.draw_actions(cells, maze, t.state, t.action)


def _list_steps(walk: Walk, mdp: rl.MDP) -> None:
    states, actions = mdp.state_labels, mdp.action_labels
    rows = [
        (step, str(states[t.state]), str(actions[t.action]), t.reward, str(states[t.next_state]))
        for step, t in enumerate(walk.transitions, 1)
    ]
    print_table([("step", "state", "action", "reward", "next state"), *rows])


def _verdict(walk: Walk, problem: rl.Problem) -> str:
    steps, last = len(walk.transitions), walk.transitions[-1].next_state
    where = f"{problem.phases[0].state_labels[last]} after {counted(steps, 'step')}"
    if walk.loops:
        return f"The policy loops: it is back at {where}, and never gets out."
    if not walk.ended:
        return f"Stopped at {where}, with no end in sight."
    total = sum(t.reward for t in walk.transitions)
    if isinstance(problem, rl.Maze):
        tile = rl.problems.Tile(problem.tiles[problem.state_labels[last]])
        where = f"{'a hole' if tile is tile.HOLE else 'the finish'} at {where}"
    return f"Reached {where}, for a return of {total:,.10g}."
