"""Speedy Q-learning (Azar, Munos, Ghavamzadeh and Kappen, 2011), as an agent of one's own."""

from typing import NamedTuple

import attrs
import numpy as np

import rlcore as rl
from rlcore import protocol as p

# Where a pair's last update looked, and the value that it saw there.
LOOK = p.record(value=float, next_state=np.uint32, made=bool)


class SpeedyMemory(NamedTuple):
    table: p.Table
    looks: np.ndarray


@attrs.frozen(kw_only=True)
class SpeedyQ(p.OneStepLearner):
    """Q ← Q + α (T Q⁻ - Q) + (1 - α)(T Q - T Q⁻), where T Q = r + γ max Q(s′, ·).

    The paper updates all pairs at once, so Q⁻ is the last table. Here it is the table as of the
    pair's own last update, which is known only for the state that that update looked at.
    """

    def memory(self, frame: p.Frame) -> SpeedyMemory:
        return SpeedyMemory(self.table(frame), np.zeros((frame.n_states, frame.n_actions), LOOK))


@p.learn.register(SpeedyMemory)
def speedy_q(memory: SpeedyMemory, t: p.Step, key: p.Bits) -> None:
    table, look = memory.table, memory.looks[t.state, t.action]
    value = p.maximum(p.row(table, t.next_state))
    earlier = look["value"] if look["made"] and look["next_state"] == t.next_state else value
    new = p.td_target(t.reward, t.terminated, table.gamma, value)
    old = p.td_target(t.reward, t.terminated, table.gamma, earlier)
    q, alpha = p.row(table, t.state), p.step_size(table, t.state, t.action)
    q[t.action] += alpha * (old - q[t.action]) + (1 - alpha) * (new - old)
    look["made"], look["next_state"], look["value"] = True, t.next_state, value
    if t.real:
        p.count_visit(table, t.state, t.action)


if __name__ == "__main__":
    maze = rl.load_maze("complex")
    print(f"exact: {rl.solve(maze).start_value:.1f}")
    for agent in rl.QLearning(), SpeedyQ():
        v = rl.train(agent, maze, rl.key(0), steps=500_000).state.v
        print(f"{type(agent).__name__}: {v @ maze.mdp_at().start:.1f}")
