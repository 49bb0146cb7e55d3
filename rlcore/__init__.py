"""Tabular reinforcement learning and planning: pure functions at compiled speed."""

import importlib
from typing import TYPE_CHECKING

from rlcore import problems as problems, protocol as protocol
from rlcore.agents import Agent as Agent
from rlcore.agents.catalog import *
from rlcore.agents.state import (
    AgentState as AgentState,
    act as act,
    action_probabilities as action_probabilities,
    init as init,
    learned_mdp as learned_mdp,
    plan as plan,
    q_values as q_values,
    update as update,
    update_model as update_model,
    update_values as update_values,
)
from rlcore.experiments import *
from rlcore.mdp import MDP as MDP, Problem as Problem, Spec as Spec, reset as reset, step as step
from rlcore.planning import *
from rlcore.policies import EpsilonGreedy as EpsilonGreedy, Greedy as Greedy, Softmax as Softmax
from rlcore.problems import (
    Maze as Maze,
    load_maze as load_maze,
    load_mdp as load_mdp,
    parse_maze as parse_maze,
    random_maze as random_maze,
)
from rlcore.random import (
    Key as Key,
    fold_in as fold_in,
    key as key,
    randint as randint,
    split as split,
    uniform as uniform,
)
from rlcore.schedules import ByVisits as ByVisits, Exponential as Exponential, Linear as Linear
from rlcore.storage import *
from rlcore.training import Result as Result, Run as Run, advance as advance, train as train
from rlcore.transition import Transition as Transition

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rlcore import gym as gym, plot as plot, testing as testing
else:

    def __getattr__(name):
        """These need heavy or optional packages, so they load on first use."""
        if name in ("gym", "plot", "testing"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
