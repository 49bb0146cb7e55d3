"""Check other implementations against rlcore."""

from rlcore.testing.strategies import keys, mdps, transitions

__all__ = ["keys", "mdps", "transitions"]
