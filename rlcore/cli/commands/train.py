"""Train an agent, and say what it learned."""

from __future__ import annotations

import argparse

import rlcore as rl
from rlcore.cli import gym
from rlcore.cli.flags.agent import agent_from, name_of
from rlcore.cli.flags.parser import Parser, add_json_flag, given, refuse
from rlcore.cli.flags.run import add_run_flags, budget_from, run_from
from rlcore.cli.output import print_facts, shows_progress
from rlcore.cli.summary import summary
from rlcore.cli.waiting import compiling
from rlcore.training import Result


def add_flags(parser: Parser) -> None:
    add_run_flags(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    result: Result
    try:
        result = run_from(args)
        value = result.start_value
    except gym.LiveOnly:
        result = _live(args)
        value = gym.sampled_start_value(args.gym, result.state)
    print_facts({"algorithm": name_of(result.agent), **summary(result, value)}, args.json)


def _live(args: argparse.Namespace) -> Result:
    refuse(given(args, ("save", "resume", "policy")), f"to {args.gym}, which is learned live")
    agent, key = agent_from(args, problem=None), rl.key(args.seed or 0)
    options = budget_from(args) | given(args, ("gamma", "max_episode_steps"))
    with gym.quiet(), compiling():
        return rl.gym.train(agent, args.gym, key, progress=shows_progress(), **options)
