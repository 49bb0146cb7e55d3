"""Check other implementations against rlcore. Only the strategies need Hypothesis."""

import importlib
from typing import TYPE_CHECKING

from rlcore.testing.agents import check_agent
from rlcore.testing.mismatch import Mismatch
from rlcore.testing.planners import check_planner
from rlcore.testing.policies import check_policy
from rlcore.testing.updates import check_update

__all__ = [
    "Mismatch",
    "check_agent",
    "check_planner",
    "check_policy",
    "check_update",
    "keys",
    "mdps",
    "transitions",
]

if TYPE_CHECKING:
    from rlcore.testing.strategies import keys, mdps, transitions
else:

    def __getattr__(name):
        if name in ("keys", "mdps", "transitions"):
            return getattr(importlib.import_module(f"{__name__}.strategies"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
