"""Dyna-Q+ just as the lecture has it, beside `rl.DynaQPlus`, to show why the two differ.

With the bonus in its only tables, it reports values above 0 where no reward is, its greedy policy
often loops, and from a novelty of about 0.03 its episodes stop ending.
"""

import math
from typing import Any, NamedTuple

import attrs
import numpy as np

import rlcore as rl
from rlcore import protocol as p


class LectureMemory(NamedTuple):
    learner: Any
    model: Any
    tried: p.Tried
    last_tried: np.ndarray
    novelty: float


@attrs.frozen
class LectureDynaQPlus(p.ModelBased):
    """Plan on any action of a visited state, with `novelty`·√τ added to its reward."""

    novelty: float = p.setting(p.number, 0, default=0.01)

    def memory(self, frame: p.Frame) -> LectureMemory:
        shape = frame.n_states, frame.n_actions
        learner, model = self.learner.memory(frame), p.blank_model(frame)
        return LectureMemory(learner, model, p.Tried.blank(*shape), np.zeros(shape), self.novelty)


@p.actor.register(LectureMemory)
def actor(memory: LectureMemory) -> Any:
    return memory.learner


@p.experience.register(LectureMemory)
def experience(memory: LectureMemory, t: p.Step, key: p.Bits) -> None:
    p.experience(memory.learner, t, key)


@p.remember.register(LectureMemory)
def remember(memory: LectureMemory, t: p.Step) -> None:
    if not p.knows(memory.model, t.state, t.action):
        p.add_pair(memory.tried, t.state, t.action)
    p.store(memory.model, t)
    memory.last_tried[t.state, t.action] = memory.learner.table.clock[0]


@p.simulate.register(LectureMemory)
def simulate(memory: LectureMemory, key: p.Bits, first: int, end: int) -> None:
    table = memory.learner.table
    for i in range(first, end if memory.tried.states[0] else first):
        state = p.draw_state(memory.tried, p.fold_in(key, 4 * i))
        action = p.draw_legal(p.row(table, state), p.fold_in(key, 4 * i + 1))
        t = p.Step(state, action, 0.0, state, False, False, p.NO_ACTION, False)
        if p.knows(memory.model, state, action):
            t = p.imagine(memory.model, state, action, p.fold_in(key, 4 * i + 2))
        bonus = memory.novelty * math.sqrt(table.clock[0] - memory.last_tried[state, action])
        p.learn(memory.learner, p.with_bonus(t, bonus), p.fold_in(key, 4 * i + 3))


def main() -> None:
    maze = rl.load_maze("shortcut")
    after, learner = maze.phases[-1], rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5)
    print(f"Exact value at the start: {rl.solve(after).start_value}. No value is above 0.")
    print("agent             novelty  episodes  start value  highest value  greedy policy earns")
    for novelty in 0.01, 0.1:
        for kind in LectureDynaQPlus, rl.DynaQPlus:
            agent = kind(learner, novelty=novelty)
            run = rl.train(agent, maze, rl.key(0), episodes=5000, steps=3_000_000)
            v, earned = run.state.v, rl.evaluate_policy(after, run.state.policy).start_value
            figures = f"{v @ after.start:12.1f} {v.max():14.1f} {earned:20.1f}"
            print(f"{kind.__name__:17} {novelty:7} {run.episodes:9} {figures}")


if __name__ == "__main__":
    main()
