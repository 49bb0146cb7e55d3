"""Several agents from flags, each with the settings that all share and any of its own."""

from __future__ import annotations

import argparse
import shlex
from typing import Any

from rlcore.agents import Agent
from rlcore.cli.flags.agent import (
    BEHAVIOR_FLAGS,
    SETTINGS,
    add_agent_flags,
    description,
    make_agent,
    unused,
)
from rlcore.cli.flags.parser import Parser, given, refuse

DEFAULT_RIVALS = "doubleq", "dynaq"


def add_rival_flags(parser: Parser) -> None:
    meaning = (
        "the agents: each a name as for train, or in quotes a name and its own flags, such as "
        f"'dynaq --planning-steps 50' (default: {' '.join(DEFAULT_RIVALS)})"
    )
    add_agent_flags(parser, type=str, action="extend", nargs="+", help=meaning)


def rivals_from(args: argparse.Namespace, problem: Any) -> dict[str, Agent]:
    """By the text that names each. A shared flag must apply to at least one."""
    shared, agents = given(args, SETTINGS), {}
    for text in args.algorithm or DEFAULT_RIVALS:
        if text in agents:
            raise ValueError(f"--algorithm has {text!r} twice")
        agents[text] = _rival(text, shared, problem)
    idle = [name for name in shared if all(name in unused(shared, a) for a in agents.values())]
    refuse(idle, "to any of these agents")
    return agents


def _rival(text: str, shared: dict[str, Any], problem: Any) -> Agent:
    parser = Parser(add_help=False)
    add_agent_flags(parser)
    args = parser.parse_args(["--algorithm", *shlex.split(text)])
    own = given(args, SETTINGS)
    # An agent's own behavior, however given, takes the place of the shared one.
    hidden = BEHAVIOR_FLAGS if own.keys() & BEHAVIOR_FLAGS else set()
    settings = {name: shared[name] for name in shared.keys() - hidden} | own
    agent = make_agent(args.algorithm, settings, problem)
    refuse(unused(own, agent), f"to {description(agent)}")
    return agent
