"""Solve a model that is kept in a CSV file: the recycling robot (Sutton and Barto, Example 3.3)."""

import tempfile
from pathlib import Path

import rlcore as rl

ROBOT = """\
state, action,   next_state, probability, reward
high,  search,   high,       2/3,          4
high,  search,   low,        1/3,          4
high,  wait,     high,       1,            1
low,   search,   low,        1/2,          4
low,   search,   high,       1/2,         -3
low,   wait,     low,        1,            1
low,   recharge, high,       1,            0
"""

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "robot.csv")
    path.write_text(ROBOT)
    mdp = rl.load_mdp(path, gamma=0.9, start="high")

solution = rl.solve(mdp)
for state, action, value in zip(mdp.state_labels, solution.policy, solution.v, strict=True):
    print(f"{state}: {mdp.action_labels[action]}, worth {value:.4f}")
