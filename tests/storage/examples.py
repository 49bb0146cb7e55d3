"""Small runs that stop in the middle of an episode, for every agent in the catalog."""

import attrs
import numpy as np

import rlcore as rl
from rlcore.agents import AGENTS

MAP = "S  W \n E   \n  T F"
MAZES = {
    "firm": rl.parse_maze(MAP, gamma=0.95, swap_at_step=200),
    "slippery": rl.parse_maze(MAP, gamma=0.95, swap_at_step=200, slip=0.2),
}
LONGEST = 30


def labelled_mdp():
    """It has every kind of label, an illegal action, two starts, and both kinds of ending."""
    table = {
        "café\n": {"go": [(0.5, (1, ("x", None)), -1, False), (0.5, 2**70, 0.1, False)]},
        (1, ("x", None)): {"go": [(1, None, -2, False)], 7: [(1, "café\n", -1, False)]},
        2**70: {7: [(0.9, "café\n", -1, False), (0.1, 2**70, 3, True)]},
        None: {"go": [(0.8, "café\n", -1, False), (0.2, True, 1, False)]},
    }
    return rl.MDP.from_table(table, gamma=0.9, start={"café\n": 0.25, None: 0.75})


def default_agent(cls):
    wraps = "learner" in attrs.fields_dict(cls)
    return cls(rl.QLearning()) if wraps else cls()


def elaborate_agent():
    """Every kind of setting: a nested agent, each schedule and policy, and an array."""
    learner = rl.DoubleExpectedSarsa(
        alpha=rl.ByVisits(0.7),
        behavior=rl.EpsilonGreedy(rl.Linear(1, 0.1, 200)),
        target=rl.Softmax(0.5),
        initial_q=np.arange(10).reshape(5, 2) / 7,
        initial_noise=0.25,
    )
    return rl.DynaQ(learner, planning_steps=2)


CATALOG = {name: default_agent(cls) for name, cls in AGENTS.items()}

#: (agent, problem) by name. A learned model has one form in a firm world and one in any other.
CASES = {
    f"{name}-{kind}": (agent, maze)
    for name, agent in CATALOG.items()
    for kind, maze in MAZES.items()
    if kind == "slippery" or hasattr(agent, "learner")
} | {"elaborate-labelled": (elaborate_agent(), labelled_mdp())}


def trained(case, steps):
    return rl.train(*CASES[case], rl.key(7), steps=steps, max_episode_steps=LONGEST)


def mid_episode(case):
    """It stops before the maze changes, with a few steps of an episode pending."""
    run = trained(case, 150)
    while run.position.length < 3:
        run = rl.advance(run, steps=1)
    return run
