"""Hypothesis strategies for keys, small problems and transitions."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from rlcore import checks
from rlcore.mdp import MDP, Problem, Spec, fixed_mdp, step
from rlcore.random import Key, key
from rlcore.transition import Transition

try:
    from hypothesis import strategies as st
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "these strategies need Hypothesis: pip install hypothesis", name="hypothesis"
    ) from error

# A few round numbers make ties common, and hundredths make rounding matter.
_REWARDS = st.sampled_from([0.0, 1.0, -1.0]) | st.integers(-1000, 1000).map(lambda n: n / 100)
_GAMMAS = st.sampled_from([0.5, 0.9, 0.0, 0.25, 0.95, 0.99])
_RARELY = st.sampled_from([False, False, False, False, True])


def keys() -> st.SearchStrategy[Key]:
    """The key of any seed."""
    return st.integers(0, 2**64 - 1).map(key)


def mdps(
    *,
    gamma: float | st.SearchStrategy[float] | None = None,
    deterministic: bool | None = None,
    max_states: int = 6,
    max_actions: int = 4,
    masks: bool = True,
    endings: bool = True,
) -> st.SearchStrategy[MDP]:
    """Small problems with a start, ties and self-loops. Their episodes may never end.

    `gamma` is a number or a strategy, and by default below 1. `deterministic=False` lets actions
    have several outcomes, and None gives both kinds. `masks` allows illegal actions, and `endings`
    terminal states and outcomes that terminate. State 0 is never terminal.
    """
    if gamma is None:
        gamma = _GAMMAS
    elif not isinstance(gamma, st.SearchStrategy):
        gamma = st.just(checks.number("gamma", gamma, 0, 1))
    return _mdps(
        gamma,
        st.booleans()
        if deterministic is None
        else st.just(checks.flag("deterministic", deterministic)),
        st.integers(1, checks.integer("max_states", max_states, 1)),
        st.integers(1, checks.integer("max_actions", max_actions, 1)),
        _RARELY if checks.flag("masks", masks) else st.just(False),
        _RARELY if checks.flag("endings", endings) else st.just(False),
    )


@st.composite
def _mdps(
    draw: st.DrawFn,
    gammas: st.SearchStrategy[float],
    deterministic: st.SearchStrategy[bool],
    state_counts: st.SearchStrategy[int],
    action_counts: st.SearchStrategy[int],
    illegal: st.SearchStrategy[bool],
    ends: st.SearchStrategy[bool],
) -> MDP:
    n_states, n_actions = draw(state_counts), draw(action_counts)
    outcome = st.tuples(st.integers(0, n_states - 1), _REWARDS, ends)
    outcomes = _distributions(outcome, 1 if draw(deterministic) else 3)
    live = [s for s in range(n_states) if s == 0 or not draw(ends)]
    # Every state lists every action, so that the actions keep their indices.
    table: dict[int, Any] = {s: {a: [] for a in range(n_actions)} for s in range(n_states)}
    for s in live:
        for a in [a for a in range(n_actions) if not draw(illegal)] or [0]:
            table[s][a] = [(p, *rest) for p, rest in draw(outcomes)]
    start = {s: p for p, s in draw(_distributions(st.sampled_from(live), 2))}
    return MDP.from_table(table, gamma=draw(gammas), start=start)


@st.composite
def _distributions(
    draw: st.DrawFn, values: st.SearchStrategy[Any], most: int
) -> list[tuple[float, Any]]:
    """Up to `most` different values, each after its probability."""
    weights = {draw(values): draw(st.integers(1, 4)) for _ in range(draw(st.integers(1, most)))}
    return [(weight / sum(weights.values()), value) for value, weight in weights.items()]


def transitions(problem_or_spec: Problem | Spec | None = None) -> st.SearchStrategy[Transition]:
    """Legal transitions, some of them truncated and some with a `next_action`.

    Those of a problem can happen in it. Those of a `Spec` lead anywhere and pay anything. With
    neither, they fit `Spec(4, 3, gamma)`.
    """
    world = Spec(4, 3, 1.0) if problem_or_spec is None else problem_or_spec
    if not isinstance(world, Spec):
        world = fixed_mdp(world)
    elif world.n_states is None:
        raise ValueError("transitions needs a Spec with a number of states")
    if not world.legal.any():
        raise ValueError("no state has a legal action, so there are no transitions")
    return _transitions(world)


@st.composite
def _transitions(draw: st.DrawFn, world: MDP | Spec) -> Transition:
    pairs = np.flatnonzero(world.legal)
    s, a = divmod(int(pairs[draw(st.integers(0, len(pairs) - 1))]), world.n_actions)
    if isinstance(world, MDP):
        transition = step(world, s, a, draw(keys()))
    else:
        next_state = draw(st.integers(0, len(world.legal) - 1))
        terminated = world.terminal[next_state] or draw(_RARELY)
        transition = Transition(s, a, draw(_REWARDS), next_state, terminated)
    onward = np.flatnonzero(world.legal[transition.next_state] & (not transition.terminated))
    next_action = draw(st.sampled_from([None, *onward.tolist()]))
    return attrs.evolve(transition, truncated=draw(_RARELY), next_action=next_action)
