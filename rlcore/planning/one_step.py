"""One backup at a time, for those who write their own loop."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlcore import checks
from rlcore.arrays import Floats, read_only
from rlcore.mdp import MDP, Problem, fixed_mdp
from rlcore.planning.answers import q_table, quietly
from rlcore.planning.choices import choices_of
from rlcore.planning.given_policy import checked_policy


def action_values(problem: Problem, v: Any) -> Floats:
    """Q(s,a) = r(s,a) + γ Σ p(s′|s,a) v(s′), as (S, A).

    An illegal action holds -inf, and a terminal state's row 0.
    """
    mdp = fixed_mdp(problem)
    return q_table(mdp, choices_of(mdp), checked_values(mdp, "v", v))


@quietly
def bellman_backup(problem: Problem, v: Any, policy: Any = None) -> Floats:
    """One synchronous backup: the best of each state's `action_values`, or a policy's mean."""
    q = action_values(problem, v)
    if policy is None:
        return read_only(q.max(axis=1))
    chances = checked_policy(fixed_mdp(problem), policy)[1]
    return read_only((chances * q).sum(axis=1, where=chances > 0))


def checked_values(mdp: MDP, name: str, v: Any) -> Floats:
    """(S,) values, in which -inf may mark a dead end."""
    values = checks.floats(name, v)
    if values.shape != (mdp.n_states,):
        raise ValueError(f"{name} must have shape ({mdp.n_states},), not {values.shape}")
    if not (values < np.inf).all():
        s = int((values < np.inf).argmin())
        raise ValueError(f"{name}: state {mdp.state_labels[s]!r} has the value {values[s]}")
    return values if mdp.gamma else np.nan_to_num(values)  # 0 times -inf is NaN.
