"""Tabular reinforcement learning and planning: pure functions at compiled speed."""

from rlcore import problems
from rlcore.mdp import MDP, Problem, Spec, reset, step
from rlcore.planning import *
from rlcore.problems import *
from rlcore.random import Key, fold_in, key, randint, split, uniform
from rlcore.transition import Transition
