"""From arguments to an exit status."""

from __future__ import annotations

import atexit
import gc
import os
import re
import sys
from collections.abc import Sequence

from rlcore import __version__
from rlcore.cli.commands import COMMANDS
from rlcore.cli.flags.parser import Parser, flag
from rlcore.cli.output import fit_encodings, note

BAD_INPUT = 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # As a shell reports SIGINT and SIGPIPE.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own, and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
        _collect_less_garbage()
    fit_encodings()
    try:
        try:
            return _dispatch(arguments)
        finally:
            _flush()
    except BrokenPipeError:
        return PIPE_CLOSED
    except KeyboardInterrupt as interrupt:
        note("; ".join(["interrupted", *interrupt.args]))
        return INTERRUPTED
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        note(_explain(error))
        return BAD_INPUT


def _collect_less_garbage() -> None:
    """Looking through Numba's objects, as they load and at the exit, is a fifth of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # Python flushes again as it exits, and would print a traceback then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _dispatch(arguments: Sequence[str]) -> int:
    try:
        args = _parser().parse_args(arguments or ["--help"])
    except SystemExit:  # The help or the version has been printed.
        return 0
    return args.command.run(args) or 0


def _parser() -> Parser:
    parser = Parser(
        prog="rlcore",
        description="Tabular reinforcement learning and planning.",
        epilog="Begin with 'rlcore demo'. 'rlcore COMMAND --help' lists a command's flags.",
    )
    parser.add_argument("--version", action="version", version=f"rlcore {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        name, summary = module.__name__.rpartition(".")[2], module.__doc__
        command = commands.add_parser(name, help=summary, description=summary)
        command.usage = "%(prog)s [flags]"  # In full, it would fill the screen.
        command.set_defaults(command=module)
        module.add_flags(command)
    return parser


def _explain(error: Exception) -> str:
    """An error's message, where the library's advice on keywords becomes advice on flags."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    message = str(error) or type(error).__name__
    message = re.sub(r"try format='\w+', or (?=--format)", "try ", message)
    message = message.replace("=(row, column)", "= ROW,COLUMN").replace(" when you build it", "")
    return re.sub(r"\b(pass|or) ([a-z_]+)=(?!\S)", lambda m: f"{m[1]} {flag(m[2])}", message)
