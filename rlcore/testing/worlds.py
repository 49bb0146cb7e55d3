"""Fixed small problems with all that tends to go wrong: masks, endings, ties and self-loops."""

from __future__ import annotations

from typing import Any

from rlcore.mdp import MDP


def tangle(n_states: int = 6, *, deterministic: bool) -> MDP:
    """Three actions, of which one is illegal in every other state. The last state is terminal."""
    table: dict[int, Any] = {s: {} for s in range(n_states)}
    for s in range(n_states - 1):
        onward = (s + 1, -1.0, False), (s, -1.0, False), ((7 * s + 2) % n_states, 0.3, s % 4 == 3)
        slips = ((5 * s + 3) % n_states, -0.7, False), (s // 2, 1.1, False)
        for a in range(3):
            if s % 2 == 0 or a != s // 2 % 3:
                chances = [1.0] if deterministic else [0.5, 0.3, 0.2]
                outcomes = zip(chances, [onward[a], *slips], strict=False)
                table[s][a] = [(p, *outcome) for p, outcome in outcomes]
    starts = range(0, n_states - 1, 3)
    return MDP.from_table(table, gamma=0.9, start={s: 1 / len(starts) for s in starts})
