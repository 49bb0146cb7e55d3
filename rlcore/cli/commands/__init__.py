"""One module a command: its docstring is its help, `add_flags` its flags and `run` its work."""

from rlcore.cli.commands import compare, demo, figures, play, reproduce, solve, train, vectors

COMMANDS = demo, train, solve, compare, play, reproduce, figures, vectors
