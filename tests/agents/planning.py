"""Feed an agent's model, and judge its policy in a maze against breadth-first search."""

import math

import numpy as np

import rlcore as rl
from tests.agents.walks import KEY


def modelled(agent, spec, transitions):
    state = rl.init(agent, spec, KEY)
    for t in transitions:
        state = rl.update_model(state, t)
    return state


def starts(mdp):
    return np.flatnonzero(mdp.start).tolist()


def path_length(mdp, policy, s):
    for steps in range(mdp.n_states):
        if mdp.terminal[s]:
            return steps
        s = mdp.outcomes(s, policy[s])[0][1]
    return math.inf


def shortest(mdp, s):
    frontier, seen, steps = {s}, {s}, 0
    while not any(mdp.terminal[s] for s in frontier):
        reached = {mdp.outcomes(s, a)[0][1] for s in frontier for a in range(mdp.n_actions)}
        frontier, seen, steps = reached - seen, seen | reached, steps + 1
    return steps
