import pickle

import numpy as np
import pytest

import rlcore as rl


def test_no_legal_action_and_terminal_are_the_same():
    legal = np.array([[True, False], [False, False], [True, True]])
    spec = rl.Spec(3, 2, 0.9, legal, terminal=[2])
    assert spec.terminal.tolist() == [False, True, True]
    assert spec.legal.tolist() == [[True, False], [False, False], [False, False]]
    assert legal[2].all()
    assert {spec} == {rl.Spec(3, 2, 0.9, legal, [False, False, True])}
    assert not pickle.loads(pickle.dumps(spec)).legal.flags.writeable


def test_a_growing_table_asks_for_legal_actions_by_label():
    spec = rl.Spec(None, 2, 1, legal=lambda state: [state == "a", True], terminal=["end"])
    assert [spec.legal_at(s).tolist() for s in ("a", "b", "end")] == [[1, 1], [0, 1], [0, 0]]
    assert rl.Spec(None, 2, 1).legal_at("a") is None


def test_a_model_is_deterministic_only_with_one_certain_outcome_for_each_action():
    assert rl.problems.worked_example().spec.deterministic
    assert not rl.problems.random_walk().spec.deterministic
    assert not rl.problems.maximization_bias().spec.deterministic


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((0, 1, 1), ValueError, "n_states"),
        ((1, 0, 1), ValueError, "n_actions"),
        ((1.5, 1, 1), TypeError, "n_states"),
        ((1, 1, -0.1), ValueError, "gamma"),
        ((10**9, 4, 1), ValueError, "past the limit"),
        ((2, 1, 1, [[2], [0]]), TypeError, "bools"),
        ((2, 1, 1, len), TypeError, "n_states=None"),
        ((None, 1, 1, [[True]]), TypeError, "function"),
        ((2, 1, 1, None, 1), TypeError, "list of states"),
        ((2, 1, 1, None, [0.5]), TypeError, "indices or bools"),
    ],
)
def test_bad_specs(arguments, error, message):
    with pytest.raises(error, match=message):
        rl.Spec(*arguments)
