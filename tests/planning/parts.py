"""What the tests of the planners' parts share. They run the parts as Python, to spare compiling."""

from fractions import Fraction

import numpy as np
import pytest

import rlcore as rl
from rlcore.jit import Compiled
from rlcore.jit.doors import _kind
from rlcore.planning.choices import choices_of
from tests.planning.brute_force import exact_row

END = None
KINDS = {"Ints": "iu", "Floats": "f", "Bools": "b"}


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    specialize = Compiled.specialize

    def plain(door, *examples):
        ours = door.__module__.startswith("rlcore.planning")
        return _stand_in(door.__wrapped__, examples) if ours else specialize(door, *examples)

    monkeypatch.setattr(Compiled, "specialize", plain)
    with np.errstate(all="ignore"):
        yield


def _stand_in(function, examples):
    """Machine code checks no types, so see that a call is like its examples and its annotations."""

    def call(*args):
        assert _kind(args) == _kind(examples)
        for annotation, arg in zip(function.__annotations__.values(), args, strict=False):
            assert annotation not in KINDS or arg.dtype.kind in KINDS[annotation]
            assert annotation != "int" or isinstance(arg, int | np.integer)
        return function(*args)

    return call


def problem(*states, gamma=1, start=None):
    """A state is a list of actions, and an action is (reward, next) or (reward, {next: chance})."""

    def outcomes(reward, moves):
        moves = moves if isinstance(moves, dict) else {moves: 1}
        return [(p, t or 0, reward, t is END) for t, p in moves.items()]

    table = {
        s: {a: outcomes(*action) for a, action in enumerate(actions) if action}
        for s, actions in enumerate(states)
    }
    return rl.MDP.from_table(table, gamma=gamma, start=start)


def model(*states, gamma=1):
    return choices_of(problem(*states, gamma=gamma))


def policy_of(*choices):
    return np.array(choices, np.uint32)


def exact_choices(mdp):
    """(state, mean reward, chances of next states) by choice. A terminal state can only stop."""
    rows = {s * mdp.n_actions: (s, 0, {}) for s in np.flatnonzero(mdp.terminal).tolist()}
    for s, a in np.argwhere(mdp.legal).tolist():
        rows[s * mdp.n_actions + a] = s, *exact_row(mdp, s, {a: 1})[:2]
    return rows


def exact_residuals(mdp, v, paid=True):
    v, gamma = [Fraction(x) for x in v], Fraction(mdp.gamma)
    return {
        choice: paid * reward + gamma * sum(p * v[t] for t, p in moves.items()) - v[s]
        for choice, (s, reward, moves) in exact_choices(mdp).items()
    }


def close(expected, rel=1e-9):
    """With no absolute allowance, which would pass any figure near rounding error."""
    return pytest.approx(expected, rel=rel, abs=0)
