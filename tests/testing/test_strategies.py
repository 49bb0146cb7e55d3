import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import rlcore as rl
from rlcore.testing import keys, mdps, transitions


def rows(mdp):
    return [(s, *row) for s, a in np.argwhere(mdp.legal) for row in mdp.outcomes(s, a)]


@given(mdps(), keys())
def test_problems_can_be_trained_on(mdp, key):
    assert mdp.gamma < 1
    assert not mdp.start[mdp.terminal].any()
    assert rl.train(rl.QLearning(), mdp, key, steps=20).steps == 20


@given(mdps(gamma=1, deterministic=True, max_states=3, max_actions=2, masks=False, endings=False))
def test_options_hold(mdp):
    assert mdp.gamma == 1
    assert mdp.spec.deterministic
    assert mdp.n_states <= 3
    assert mdp.n_actions <= 2
    assert mdp.legal.all()
    assert not any(row[-1] for row in rows(mdp))


FEATURES = {
    "deterministic": lambda mdp: mdp.spec.deterministic and mdp.n_states > 2,
    "stochastic": lambda mdp: not mdp.spec.deterministic,
    "mask": lambda mdp: not mdp.legal[0].all(),
    "terminal": lambda mdp: mdp.terminal.any(),
    "ending": lambda mdp: any(end and not mdp.terminal[to] for _, _, to, _, end in rows(mdp)),
    "self-loop": lambda mdp: any(s == to > 0 for s, _, to, _, _ in rows(mdp)),
    "tie": lambda mdp: (mdp.expected_rewards[0] == 1).sum() > 1,
}


@pytest.mark.parametrize("feature", FEATURES)
def test_problems_have_every_feature(feature):
    quick = settings(max_examples=200, phases=[Phase.generate])
    assert FEATURES[feature](find(mdps(), FEATURES[feature], settings=quick))


@given(st.data(), mdps(), keys())
def test_transitions_are_legal(data, mdp, key):
    real, made_up = data.draw(transitions(mdp)), data.draw(transitions(mdp.spec))
    outcomes = [row[1:] for row in mdp.outcomes(real.state, real.action)]
    assert (real.next_state, real.reward, real.terminated) in outcomes
    for transition in real, made_up:
        rl.update(rl.init(rl.Sarsa(), mdp, key), transition, key)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mdps(gamma=2), ValueError, "gamma"),
        (lambda: mdps(max_states=0), ValueError, "max_states"),
        (lambda: transitions("maze"), TypeError, "MDP"),
        (lambda: transitions(rl.Spec(None, 2, 1)), ValueError, "number of states"),
        (lambda: transitions(rl.Spec(1, 2, 1, terminal=[0])), ValueError, "no transitions"),
    ],
)
def test_bad_arguments_are_refused_at_once(call, error, words):
    with pytest.raises(error, match=words):
        call()
