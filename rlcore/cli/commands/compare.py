"""Train several agents with many seeds, and compare them."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import rlcore as rl
from rlcore.arrays import Floats
from rlcore.cli.flags import values
from rlcore.cli.flags.parser import Parser, add_json_flag, given, refuse
from rlcore.cli.flags.paths import new_file, new_picture, refuse_overwriting
from rlcore.cli.flags.problem import add_problem_flags, problem_from
from rlcore.cli.flags.rivals import add_rival_flags, rivals_from
from rlcore.cli.flags.run import add_budget_flags, budget_from, episode_limit
from rlcore.cli.flags.workers import add_worker_flags, executor_from
from rlcore.cli.output import print_json, print_table, shows_progress
from rlcore.cli.summary import summary
from rlcore.cli.waiting import compiling
from rlcore.experiments.curves import mean_curve

CONFIDENCE = 0.95


def add_flags(parser: Parser) -> None:
    add_problem_flags(parser)
    add_rival_flags(parser)
    seeds = "so many, counting up from --seed (default: 10)"
    add = add_budget_flags(parser).add_argument
    add("--seeds", type=values.positive_count, default=10, metavar="N", help=seeds)
    add = parser.add_argument_group("curves").add_argument
    measures = "steps per episode (the default), or the RMS error of the values"
    add("--measure", choices=("steps", "error"), default="steps", help=measures)
    add("--every", type=values.positive_count, metavar="N", help="the budget between points")
    add("--csv", type=new_file, metavar="FILE", help="write the curves")
    add("--plot", type=new_picture, metavar="FILE", help="draw them, as .png, .svg or .pdf")
    add_worker_flags(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    refuse_overwriting(args, "csv", "plot")
    if args.measure == "steps" and "episodes" not in budget_from(args):
        refuse(given(args, ["every"]), "to steps per episode under a budget of --steps")
    result = _compare(args)
    if args.csv:
        result.to_csv(args.csv, CONFIDENCE)
    if args.plot:
        _plot(result, args.plot)
    agents = {name: _by_seed(result, name) for name in result.names}
    if args.json:
        print_json({"seeds": list(result.seeds), "agents": agents})
    else:
        _print_means(agents, len(result.seeds))


def _compare(args: argparse.Namespace) -> rl.Comparison:
    problem, first = problem_from(args), args.seed or 0
    agents = rivals_from(args, problem)
    options = budget_from(args) | {"max_episode_steps": episode_limit(args), "every": args.every}
    with executor_from(args) as executor, compiling():
        if args.processes:  # Compile once, here, so that each process finds the cache.
            rl.compare(agents, problem, seeds=[first], steps=1)
        try:
            return rl.compare(
                agents,
                problem,
                seeds=range(first, first + args.seeds),
                measure=rl.value_error(problem) if args.measure == "error" else None,
                executor=executor,
                progress=shows_progress(),
                **options,
            )
        except RuntimeError as error:  # A worker died, or has no rlcore.
            raise ChildProcessError(str(error)) from None


def _plot(result: rl.Comparison, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=150, layout="constrained")
    rl.plot.learning_curves(result, ax=figure.subplots())
    figure.savefig(path)


def _by_seed(result: rl.Comparison, name: str) -> dict[str, list[Any]]:
    facts = [summary(run, run.start_value) for run in result.runs[name]]
    columns = {fact: [of_run[fact] for of_run in facts] for fact in facts[0]}
    if all(measured := result.measurements[name]):
        columns["value_error"] = [errors[-1] for errors in measured]
    return columns


def _print_means(agents: dict[str, dict[str, list[Any]]], n_seeds: int) -> None:
    header, *rows = [["agent"], *([name] for name in agents)]
    for fact in "steps", "recent_return", "start_value", "value_error":
        samples = [columns.get(fact, [None]) for columns in agents.values()]
        if not any(None in sample for sample in samples):
            header.append(fact.replace("_", " "))
            for row, cell in zip(rows, _means(np.array(samples, float).T), strict=True):
                row.append(cell)
    print_table([header, *rows])
    if n_seeds > 1:
        print(f"Means over {n_seeds:,} seeds, with {CONFIDENCE:.0%} confidence intervals.")


def _means(samples: Floats) -> list[str]:
    """A cell for each column of (seeds, agents), all with the same number of decimals."""
    _, means, _, highs = mean_curve(np.arange(samples.shape[1]), samples, CONFIDENCE)
    largest = abs(means).max()
    style = ",.0f" if largest >= 1000 else ".2f" if largest >= 10 else ".4f"
    return [
        f"{mean:{style}}" + f" ± {high - mean:{style}}" * (len(samples) > 1)
        for mean, high in zip(means, highs, strict=True)
    ]
