"""Write test vectors as JSON, for ports to other languages."""

from __future__ import annotations

import argparse

from rlcore.cli.flags.parser import Parser
from rlcore.cli.flags.paths import add_out_flag
from rlcore.cli.output import print_table
from rlcore.cli.waiting import compiling


def add_flags(parser: Parser) -> None:
    add_out_flag(parser, "vectors")


def run(args: argparse.Namespace) -> None:
    from rlcore.testing.vectors import write_vectors

    with compiling():
        print_table([path] for path in write_vectors(args.out))
