"""Gymnasium: an environment's table as an MDP, a problem as an environment, and live learning."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "rlcore.gym needs Gymnasium: pip install gymnasium", name="gymnasium"
    ) from error

from rlcore.gym.envs import time_limit
from rlcore.gym.live import train
from rlcore.gym.models import NoTableError, from_env
from rlcore.gym.problem_env import to_env
from rlcore.gym.specs import spec
from rlcore.labels import observation_label as label

__all__ = ["NoTableError", "from_env", "label", "spec", "time_limit", "to_env", "train"]
