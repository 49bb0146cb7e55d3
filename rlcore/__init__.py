"""Tabular reinforcement learning and planning: pure functions at compiled speed."""

import importlib
from typing import TYPE_CHECKING

from rlcore import problems
from rlcore.agents import Agent
from rlcore.agents.catalog import *
from rlcore.agents.state import (
    AgentState,
    act,
    action_probabilities,
    init,
    learned_mdp,
    plan,
    q_values,
    update,
    update_model,
    update_values,
)
from rlcore.experiments import *
from rlcore.mdp import MDP, Problem, Spec, reset, step
from rlcore.planning import *
from rlcore.policies import EpsilonGreedy, Greedy, Softmax
from rlcore.problems import *
from rlcore.random import Key, fold_in, key, randint, split, uniform
from rlcore.schedules import ByVisits, Exponential, Linear
from rlcore.storage import *
from rlcore.training import Run, advance, train
from rlcore.transition import Transition

if TYPE_CHECKING:
    from rlcore import gym, plot, testing
else:

    def __getattr__(name):
        """These need heavy or optional packages, so they load on first use."""
        if name in ("gym", "plot", "testing"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
