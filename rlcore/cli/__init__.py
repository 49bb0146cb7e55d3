"""The `rlcore` command."""

from rlcore.cli.program import main
