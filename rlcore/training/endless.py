"""Refuse to wait for an episode that will not end."""

from __future__ import annotations

from rlcore.mdp import MDP
from rlcore.training.loop import Position
from rlcore.training.run import Run

_REMEDY = "pass steps= or max_episode_steps="


def check_ends(mdp: MDP, at: Position) -> None:
    """See that wherever an episode may come from here, it can still end."""
    trapped, at_risk = mdp.endless
    origins = [*mdp.world.starts[at_risk[mdp.world.starts]][:1], *([at.state] if at.length else [])]
    for origin in origins:
        if at_risk[origin]:
            label = mdp.state_labels[origin]
            cause = "no ending can be reached" if trapped[origin] else "a dead end can be reached"
            raise ValueError(
                f"an episode may never end, as {cause} from state {label!r}: {_REMEDY}"
            )


def longest_episode(run: Run) -> int:
    """Past this many steps an episode counts as stuck. Exploring takes about pairs² at worst."""
    pairs = run.state.spec.legal.size
    return max(10**8 // run.agent.updates_per_step(run.state.spec), 10 * pairs**2)


def stuck(mdp: MDP, at: Position) -> ValueError:
    return ValueError(
        f"episode {at.episodes} has not ended in {at.length:,} steps, so it may never end: the "
        f"agent keeps away from every ending, and is now in state {mdp.state_labels[at.state]!r}. "
        f"Let it explore more, or {_REMEDY}"
    )
