"""Pictures of values, policies and learning. Drawing never changes what is drawn."""

from rlcore.plot.animation import animate
from rlcore.plot.arrows import policy
from rlcore.plot.curves import learning_curves
from rlcore.plot.heat_map import values
from rlcore.plot.triangles import q_triangles

__all__ = ["animate", "learning_curves", "policy", "q_triangles", "values"]
