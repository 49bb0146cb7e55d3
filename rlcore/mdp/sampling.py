"""`reset` and `step`: a problem as a simulator with no state of its own."""

from __future__ import annotations

from typing import Any

from rlcore import checks
from rlcore.jit import one_signature
from rlcore.mdp.problem import Problem, fixed_mdp
from rlcore.mdp.starts import required_start
from rlcore.mdp.world import draw_outcome, draw_start
from rlcore.random import Key, bits_of
from rlcore.transition import Transition

_draw_start = one_signature(draw_start)
_draw_outcome = one_signature(draw_outcome)


def reset(problem: Problem, key: Key) -> int:
    """Draw the state in which an episode begins."""
    mdp = fixed_mdp(problem)
    required_start(mdp.start)
    return _draw_start(mdp.world, bits_of(key))


def step(problem: Problem, s: checks.Integer, a: checks.Integer, key: Key) -> Transition:
    """Draw what follows action `a` in state `s`."""
    mdp = fixed_mdp(problem)
    s, a = checks.index("state", s, mdp.n_states), checks.index("action", a, mdp.n_actions)
    if not mdp.legal[s, a]:
        raise ValueError(why_illegal(s, a, mdp.terminal[s]))
    reward, next_state, terminated = _draw_outcome(mdp.world, s, a, bits_of(key))
    return Transition(s, a, reward, next_state, terminated)


def why_illegal(state: Any, action: int | None, terminal: bool) -> str:
    if terminal:
        return f"state {state!r} is terminal, so no action is legal there"
    return f"action {action} is illegal in state {state!r}"
