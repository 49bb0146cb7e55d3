"""Speedy Q-learning (Azar, Munos, Ghavamzadeh and Kappen, 2011), as an agent of one's own."""

from typing import NamedTuple

import attrs

import rlcore as rl
from rlcore import protocol as p


class SpeedyMemory(NamedTuple):
    table: p.Table
    previous: p.Table  # Each entry as it was before its last update.


@attrs.frozen(kw_only=True)
class SpeedyQ(p.OneStepLearner):
    """Q ← Q + α (T Q⁻ - Q) + (1 - α)(T Q - T Q⁻), where T Q = r + γ max Q(s′, ·)."""

    def memory(self, frame: p.Frame) -> SpeedyMemory:
        return SpeedyMemory(self.table(frame), self.table(frame))


@p.kernel
def backup(table: p.Table, t: p.Step) -> float:
    return p.td_target(t.reward, t.terminated, table.gamma, p.maximum(p.row(table, t.next_state)))


@p.learn.register(SpeedyMemory)
def speedy_q(memory: SpeedyMemory, t: p.Step, key: p.Bits) -> None:
    table, previous = memory
    new, old = backup(table, t), backup(previous, t)
    q, alpha = p.row(table, t.state), p.step_size(table, t.state, t.action)
    p.row(previous, t.state)[t.action] = q[t.action]
    q[t.action] += alpha * (old - q[t.action]) + (1 - alpha) * (new - old)
    if t.real:
        p.count_visit(table, t.state, t.action)


if __name__ == "__main__":
    maze = rl.load_maze("complex")
    print(f"exact: {rl.solve(maze).start_value:.1f}")
    for agent in rl.QLearning(alpha=rl.ByVisits()), SpeedyQ(alpha=rl.ByVisits()):
        v = rl.train(agent, maze, rl.key(0), steps=1_000_000).state.v
        print(f"{type(agent).__name__}: {v @ maze.mdp_at().start:.1f}")
