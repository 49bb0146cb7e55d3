"""Train a saved run again, and say whether the digests agree."""

from __future__ import annotations

import argparse

import rlcore as rl
from rlcore.cli.flags.parser import Parser, add_json_flag
from rlcore.cli.output import print_facts, shows_progress
from rlcore.cli.waiting import compiling

DIFFERENT = 1  # The exit status, as for cmp and diff.


def add_flags(parser: Parser) -> None:
    parser.usage = None
    parser.add_argument("file", metavar="FILE", help="a run from --save or rl.save_run")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    with compiling():
        saved = rl.load_run(args.file)
        again = rl.reproduce(saved, progress=shows_progress())
    digests = {"saved_digest": saved.digest, "digest": again.digest}
    agree = len(set(digests.values())) == 1
    facts = {"episodes": saved.episodes, "steps": saved.steps, **digests}
    print_facts(facts | {"agree": agree} if args.json else facts, args.json)
    if not args.json:
        print("The digests agree." if agree else "The digests differ: the run was not reproduced.")
    return 0 if agree else DIFFERENT
