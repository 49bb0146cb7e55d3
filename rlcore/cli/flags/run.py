"""A run from flags: trained afresh, read from a file, or taken further."""

from __future__ import annotations

import argparse
import contextlib
import shlex
from collections.abc import Callable
from typing import Any

import rlcore as rl
from rlcore.cli import gym
from rlcore.cli.flags import values
from rlcore.cli.flags.agent import SETTINGS, add_agent_flags, agent_from, unused
from rlcore.cli.flags.parser import Parser, flag, given, refuse
from rlcore.cli.flags.paths import new_file, refuse_overwriting
from rlcore.cli.flags.problem import PROBLEM_FLAGS, add_problem_flags, problem_from
from rlcore.cli.output import shows_progress
from rlcore.cli.waiting import compiling, on_interrupt

DEFAULT_EPISODES = 5000  # The lecture's.
_BUDGETS = "episodes", "steps"


def add_budget_flags(parser: Parser) -> Any:
    group = parser.add_argument_group("run", "It stops at the first budget reached.")
    add, episodes = group.add_argument, f"default: {DEFAULT_EPISODES}, unless --steps is given"
    add("--episodes", type=values.count, metavar="N", help=episodes)
    add("--steps", type=values.count, metavar="N", help="real steps, over all episodes")
    add("--max-episode-steps", type=values.positive_count, metavar="N", help="truncate there")
    add("--seed", type=values.count, metavar="N", help="default: 0")
    return group


def add_run_flags(parser: Parser) -> None:
    add_problem_flags(parser)
    add_agent_flags(parser)
    group = add_budget_flags(parser)
    add, read = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--save", type=new_file, metavar="FILE", help="write the run, also on Ctrl-C")
    read("--policy", metavar="FILE", help="read a saved run instead of training")
    read("--resume", metavar="FILE", help="go on with a saved run, to the budget in all")


def budget_from(args: argparse.Namespace) -> dict[str, Any]:
    return given(args, _BUDGETS) or {"episodes": DEFAULT_EPISODES}


def episode_limit(args: argparse.Namespace) -> int | None:
    return args.max_episode_steps or gym.time_limit(args.gym)


def run_from(args: argparse.Namespace, check: Callable[[rl.Problem], object] = id) -> rl.Run:
    """`check` sees the problem before any training, and may refuse it."""
    refuse_overwriting(args, "save")
    if args.policy is not None:
        refuse(given(args, (*_BUDGETS, "save")), "with --policy, which trains nothing")
        return _saved(args.policy, args)
    run = _begun(args) if args.resume is None else _saved(args.resume, args)
    check(run.problem)
    return _finished(run, args)


def _begun(args: argparse.Namespace) -> rl.Run:
    problem = problem_from(args)
    agent, key = agent_from(args, problem), rl.key(args.seed or 0)
    with compiling():
        return rl.train(agent, problem, key, steps=0, max_episode_steps=episode_limit(args))


def _saved(path: str, args: argparse.Namespace) -> rl.Run:
    """The run in a file. Flags may repeat what it holds, but not contradict it."""
    problem = problem_from(args) if given(args, PROBLEM_FLAGS) else None
    with compiling():
        run = rl.load_run(path, problem=problem)
    differing = unused(given(args, ("algorithm", *SETTINGS)), run.agent)
    if args.seed is not None and rl.key(args.seed) != run.key:
        differing.append("seed")
    if args.max_episode_steps not in (None, run.max_episode_steps):
        differing.append("max_episode_steps")
    for name in differing:
        raise ValueError(f"{path} was not trained with this {flag(name)}: leave the flag out")
    return run


def _finished(run: rl.Run, args: argparse.Namespace) -> rl.Run:
    """The run at the end of its budget, and saved if that was asked for."""
    budget = budget_from(args)
    left = _left(budget, run, args.resume)
    presses: list[int] = []
    deferring = on_interrupt(lambda number, _: presses.append(number))
    with compiling(), deferring if args.save else contextlib.nullcontext():
        run = rl.advance(run, **left, progress=shows_progress(), watch=lambda _: bool(presses))
        if args.save:
            rl.save_run(run, args.save)
    if all(getattr(run, unit) < total for unit, total in budget.items()):
        totals = [word for unit, total in budget.items() for word in (flag(unit), str(total))]
        again = shlex.join(["--resume", str(args.save), "--save", str(args.save), *totals])
        raise KeyboardInterrupt(f"saved after {run.steps:,} steps. To go on: rlcore train {again}")
    return run


def _left(budget: dict[str, Any], run: rl.Run, path: str) -> dict[str, Any]:
    begun = {"episodes": run.episodes + (run.position.length > 0), "steps": run.steps}
    for unit, total in budget.items():
        if total < begun[unit]:
            raise ValueError(
                f"{path} already has {begun[unit]:,} {unit}, and a budget counts from the run's "
                f"beginning: pass {flag(unit)} with the total that you want"
            )
    return {unit: total - getattr(run, unit) for unit, total in budget.items()}
