"""Models of worlds, and what an agent is told of them."""

from rlcore.mdp.model import MDP
from rlcore.mdp.outcomes import Outcomes
from rlcore.mdp.problem import Problem, as_problem, fixed_mdp
from rlcore.mdp.sampling import reset, step
from rlcore.mdp.spec import Spec

__all__ = ["MDP", "Outcomes", "Problem", "Spec", "as_problem", "fixed_mdp", "reset", "step"]
