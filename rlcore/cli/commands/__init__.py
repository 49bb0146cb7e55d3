"""One module a command: its docstring is its help, `add_flags` its flags and `run` its work."""

from rlcore.cli.commands import demo, play, solve, train

COMMANDS = demo, train, solve, play
