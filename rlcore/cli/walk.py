"""One episode under an agent's greedy policy."""

from __future__ import annotations

from typing import NamedTuple

import rlcore as rl
from rlcore.arrays import Array
from rlcore.cli import drawing
from rlcore.planning.given_policy import chain_of, checked_policy

LEAST_PATIENCE = 10_000  # Steps. By chance alone, an episode can go on for any length of time.


class Walk(NamedTuple):
    transitions: list[rl.Transition]
    loops: bool  # It has come back to a state from which the policy can never end the episode.

    @property
    def ended(self) -> bool:
        return self.transitions[-1].terminated


def greedy_walk(run: rl.Run, key: rl.Key, state: int | None = None) -> Walk:
    """From a state, or else from a start that the key draws."""
    mdp, policy = run.problem.phases[run.last_phase], run.state.policy
    reset_key, step_key = rl.split(key)
    state = rl.reset(mdp, reset_key) if state is None else state
    trapped = chain_of(mdp, checked_policy(mdp, policy)[1]).endless[0]
    transitions, seen = [], set()
    for t in range(max(LEAST_PATIENCE, mdp.n_states)):
        seen.add(state)
        transitions.append(rl.step(mdp, state, int(policy[state]), rl.fold_in(step_key, t)))
        state = int(transitions[-1].next_state)
        if transitions[-1].terminated:
            break
        if state in seen and trapped[state]:
            return Walk(transitions, loops=True)
    return Walk(transitions, loops=False)


def drawn(walk: Walk, maze: rl.Maze, phase: int) -> Array:
    """The maze, with an arrow on each cell that the walk left."""
    cells = drawing.canvas(maze, phase)
    states, actions = zip(*((t.state, t.action) for t in walk.transitions), strict=True)
    drawing.draw_actions(cells, maze, list(states), list(actions))
    return cells
