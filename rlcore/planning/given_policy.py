"""A caller's policy: its checks, and the chain that it makes of a problem."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Array, Bools, Floats
from rlcore.mdp import MDP, Outcomes
from rlcore.mdp.outcomes import SUM_TOLERANCE
from rlcore.planning.choices import gather_runs


def checked_policy(mdp: MDP, policy: Any) -> tuple[Array, Floats]:
    """A tidy copy, and its (S, A) probabilities. What it says of terminal states is ignored."""
    array, shape = checks.floats("policy", policy), (mdp.n_states, mdp.n_actions)
    if array.shape == shape:
        chances = _checked_chances(mdp, array)
        return chances, chances
    if array.shape != shape[:1]:
        raise ValueError(
            f"policy must be {shape[:1]} actions or {shape} probabilities, not {array.shape}"
        )
    chances = (array[:, None] == np.arange(mdp.n_actions)) & ~mdp.terminal[:, None]
    known = chances.any(axis=1) | mdp.terminal
    _require(mdp, known, array, f"{{:g}} is not an action from 0 to {mdp.n_actions - 1}")
    actions = np.where(mdp.terminal, -1, array).astype(np.int64)
    return actions, _checked_chances(mdp, chances.astype(np.float64))


def _checked_chances(mdp: MDP, chances: Floats) -> Floats:
    chances[mdp.terminal] = 0.0
    _require(mdp, chances >= 0, chances, "the probability {} is not from 0 to 1")
    _require(mdp, mdp.legal | (chances == 0), chances, "this action is illegal there")
    sums = np.where(mdp.terminal, 1.0, chances.sum(axis=1))
    _require(mdp, abs(sums - 1) <= SUM_TOLERANCE, sums, "probabilities sum to {:.9g}, not 1")
    return chances / sums[:, None]


def _require(mdp: MDP, good: Bools, values: Floats, complaint: str) -> None:
    if not good.all():
        at = tuple(np.argwhere(~good)[0].tolist())
        action = f", action {mdp.action_labels[at[1]]!r}" if good.ndim == 2 else ""
        place = f"state {mdp.state_labels[at[0]]!r}{action}"
        raise ValueError(f"policy: {place}: {complaint.format(values[at])}")


def chain_of(mdp: MDP, chances: Floats) -> MDP:
    """The problem with one action in each state, which is to follow the policy."""
    entries, pairs = mdp.entries, np.flatnonzero(chances)
    counts = np.diff(entries.offsets)[pairs]
    offsets, rows = gather_runs(entries.offsets[pairs], counts)
    outcomes = Outcomes(
        offsets[pairs.searchsorted(np.arange(mdp.n_states + 1) * mdp.n_actions)].astype(np.uint32),
        entries.next_states[rows],
        entries.probabilities[rows] * chances.ravel()[pairs].repeat(counts),
        entries.rewards[rows],
        entries.terminated[rows],
        np.zeros(0),
    )
    return MDP(outcomes, 1, mdp.gamma, state_labels=mdp.state_labels)
