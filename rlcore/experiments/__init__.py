"""Many agents by many seeds."""

from rlcore.experiments.comparing import compare
from rlcore.experiments.comparison import Comparison
from rlcore.experiments.curves import Curve
from rlcore.experiments.measures import value_error

__all__ = ["Comparison", "compare", "value_error"]
