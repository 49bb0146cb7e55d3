"""A run by hand, with every state and key on the way kept."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rlcore.agents import Agent
from rlcore.agents.state import AgentState, act, init, update
from rlcore.mdp import Problem, reset, step
from rlcore.random import Key, fold_in, split
from rlcore.training import Run, train
from rlcore.transition import Transition


@attrs.frozen
class AgentExample:
    """The arguments of `train` for a run."""

    agent: Agent
    problem: Problem
    key: Key
    steps: int
    max_episode_steps: int

    def train(self, steps: int) -> Run:
        limit = self.max_episode_steps
        return train(self.agent, self.problem, self.key, steps=steps, max_episode_steps=limit)

    @property
    def init_key(self) -> Key:
        return split(self.key, 3)[0]


class Moment(NamedTuple):
    before: AgentState
    act_key: Key
    transition: Transition
    learn_key: Key
    after: AgentState
    fingerprint: int  # The hash of `after` when it was new.


def hand_loop(example: AgentExample) -> list[Moment]:
    """The loop over the pure calls that `train` must equal."""
    init_key, reset_key, step_key = split(example.key, 3)
    state, history = init(example.agent, example.problem, init_key), []
    episode = length = 0
    for t in range(example.steps):
        mdp = example.problem.mdp_at(episode, t)
        if length == 0:
            s = reset(mdp, fold_in(reset_key, episode))
        act_key, world_key, learn_key = split(fold_in(step_key, t), 3)
        transition, length = step(mdp, s, act(state, s, act_key), world_key), length + 1
        transition = attrs.evolve(transition, truncated=length == example.max_episode_steps)
        after = update(state, transition, learn_key)
        history.append(Moment(state, act_key, transition, learn_key, after, hash(after)))
        state, s = after, transition.next_state
        if transition.done:
            episode, length = episode + 1, 0
    return history
