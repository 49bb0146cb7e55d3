"""What an MDP and a maze have in common: one model, or two with a moment of change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rlcore import checks
from rlcore.arrays import Bools, Floats, Frozen
from rlcore.labels import Label

if TYPE_CHECKING:
    from rlcore.mdp.model import MDP
    from rlcore.mdp.spec import Spec


class Problem(Frozen):
    """A world with a model. Its phases share their states, legal actions, start and discount."""

    __slots__ = ()

    @property
    def phases(self) -> tuple[MDP, ...]:
        """The model, and then the one after the swap if there is one."""
        raise NotImplementedError

    @property
    def swap(self) -> tuple[int, int]:
        """The last phase begins with this episode or this step, whichever comes first."""
        return checks.MOST, checks.MOST

    @property
    def spec(self) -> Spec:
        """What an agent is told of this world."""
        return self.phases[0].spec

    @property
    def n_states(self) -> int:
        return self.phases[0].n_states

    @property
    def n_actions(self) -> int:
        return self.phases[0].n_actions

    @property
    def gamma(self) -> float:
        return self.phases[0].gamma

    @property
    def start(self) -> Floats | None:
        return self.phases[0].start

    @property
    def legal(self) -> Bools:
        """(S, A) bools. A terminal state has no legal action."""
        return self.spec.legal

    @property
    def terminal(self) -> Bools:
        """(S,) bools."""
        return self.spec.terminal

    @property
    def state_labels(self) -> Sequence[Label]:
        return self.phases[0].state_labels

    @property
    def action_labels(self) -> Sequence[Label]:
        return self.phases[0].action_labels

    def state_index(self, label: Label) -> int:
        """The index of the state with this label."""
        return self.phases[0].state_index(label)

    def action_index(self, label: Label) -> int:
        """The index of the action with this label."""
        return self.phases[0].action_index(label)

    def mdp_at(self, episode: int = 0, step: int = 0) -> MDP:
        """The model in force in this episode and at this step of the whole run."""
        episode, step = checks.integer("episode", episode), checks.integer("step", step)
        swap_episode, swap_step = self.swap
        return self.phases[-1 if episode >= swap_episode or step >= swap_step else 0]

    def last_phase(self, episodes: int, steps: int, mid_episode: bool) -> int:
        """The index of the phase in which a run that has come this far took its last step."""
        mdp = self.mdp_at(max(0, episodes - (not mid_episode)), max(0, steps - 1))
        return 0 if mdp is self.phases[0] else len(self.phases) - 1


def as_problem(problem: Any) -> Problem:
    if not isinstance(problem, Problem):
        raise TypeError(f"expected an MDP or a Maze, not {checks.describe(problem)}")
    return problem


def fixed_mdp(problem: Problem) -> MDP:
    """The one model of a problem that does not change."""
    phases = as_problem(problem).phases
    if len(phases) > 1:
        raise ValueError("this maze changes: pick a phase with maze.mdp_at(episode=..., step=...)")
    return phases[0]
