"""Train an agent, and say what it learned."""

from __future__ import annotations

import argparse

from rlcore.cli.flags.agent import name_of
from rlcore.cli.flags.parser import Parser, add_json_flag
from rlcore.cli.flags.run import add_run_flags, run_from
from rlcore.cli.output import print_facts
from rlcore.cli.summary import start_value, summary


def add_flags(parser: Parser) -> None:
    add_run_flags(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    result = run_from(args)
    facts = summary(result, start_value(result))
    print_facts({"algorithm": name_of(result.agent), **facts}, args.json)
