"""Planners, which return values within a proven bound and a policy that earns them, or raise."""

from rlcore.planning.mcts import mcts
from rlcore.planning.one_step import action_values, bellman_backup
from rlcore.planning.rtdp import Estimate, rtdp
from rlcore.planning.solution import Solution
from rlcore.planning.solver import evaluate_policy, solve
from rlcore.planning.textbook import policy_iteration, value_iteration

__all__ = [
    "Estimate",
    "Solution",
    "action_values",
    "bellman_backup",
    "evaluate_policy",
    "mcts",
    "policy_iteration",
    "rtdp",
    "solve",
    "value_iteration",
]
