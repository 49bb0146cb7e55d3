"""A run of an agent on a problem, as a value."""

from __future__ import annotations

import attrs

from rlcore.agents.base import Agent
from rlcore.agents.state import AgentState
from rlcore.arrays import Floats, Frozen, Ints
from rlcore.encoding import digest
from rlcore.mdp import Problem
from rlcore.mdp.starts import mean_over_starts
from rlcore.random import Key
from rlcore.training.episode_log import EpisodeLog
from rlcore.training.loop import Position


def _log_digest(log: EpisodeLog) -> str:
    return digest((log.lengths, log.returns))


@attrs.frozen(repr=False)
class Result(Frozen):
    """What came of learning: the agent's `state`, and what happened on the way."""

    state: AgentState
    key: Key
    position: Position
    log: EpisodeLog = attrs.field(eq=_log_digest)

    @property
    def agent(self) -> Agent:
        return self.state.agent

    @property
    def steps(self) -> int:
        return self.position.steps

    @property
    def episodes(self) -> int:
        """The number of finished episodes."""
        return self.position.episodes

    @property
    def total_reward(self) -> float:
        """The undiscounted sum of every reward, the unfinished episode's too."""
        return self.position.total_reward

    @property
    def episode_lengths(self) -> Ints:
        """The steps of each finished episode."""
        return self.log.lengths

    @property
    def episode_returns(self) -> Floats:
        """The undiscounted return of each finished episode."""
        return self.log.returns

    @property
    def digest(self) -> str:
        """A SHA-256 of the key and the results, in hex. It is the same on every machine."""
        totals = self.key.bits, self.steps, self.total_reward
        return digest((*totals, self.episode_lengths, self.episode_returns, self.state.tables))

    def __repr__(self) -> str:
        counts = f"{self.episodes:,} episodes, {self.steps:,} steps"
        return f"{type(self).__name__}({type(self.agent).__name__}, {counts}, {self.digest[:12]})"


@attrs.frozen(repr=False)
class Run(Result):
    """A result that knows its problem, so that `advance` can take it further."""

    problem: Problem
    max_episode_steps: int | None

    @property
    def last_phase(self) -> int:
        """The index in `problem.phases` of the model in which it took its last step."""
        return self.problem.last_phase(self.episodes, self.steps, self.position.length > 0)

    @property
    def start_value(self) -> float:
        """The agent's mean value of the state in which an episode begins."""
        return mean_over_starts(self.problem.phases[0].start, self.state.v)
