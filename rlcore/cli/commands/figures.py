"""Draw the pictures of the lecture and the book."""

from __future__ import annotations

import argparse

from rlcore.cli.flags.parser import Parser
from rlcore.cli.flags.paths import add_out_flag
from rlcore.cli.output import print_table, shows_progress
from rlcore.cli.waiting import compiling


def add_flags(parser: Parser) -> None:
    add_out_flag(parser, "figures")
    parser.add_argument("--only", action="extend", nargs="+", metavar="NAME", help="just these")
    parser.add_argument("--quick", action="store_true", help="fewer seeds, so rougher curves")


def run(args: argparse.Namespace) -> None:
    from rlcore.plot.figures import write_figures

    with compiling():
        paths = write_figures(args.out, only=args.only, quick=args.quick, progress=shows_progress())
    print_table([path] for path in paths)
