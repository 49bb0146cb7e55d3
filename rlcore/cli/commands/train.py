"""Train an agent, and say what it learned."""

from __future__ import annotations

import argparse

from rlcore.cli.flags.agent import name_of
from rlcore.cli.flags.parser import Parser, add_json_flag
from rlcore.cli.flags.problem import start_value
from rlcore.cli.flags.run import add_run_flags, run_from
from rlcore.cli.output import print_facts

RECENT = 100  # Episodes.


def add_flags(parser: Parser) -> None:
    add_run_flags(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    result = run_from(args)
    lengths, returns = result.episode_lengths[-RECENT:], result.episode_returns[-RECENT:]
    facts = {
        "algorithm": name_of(result.agent),
        "episodes": result.episodes,
        "steps": result.steps,
        "total_reward": result.total_reward,
        "recent_length": float(lengths.mean()) if result.episodes else None,
        "recent_return": float(returns.mean()) if result.episodes else None,
        "start_value": start_value(result.problem, result.state.v),
        "digest": result.digest,
    }
    print_facts(facts, args.json)
