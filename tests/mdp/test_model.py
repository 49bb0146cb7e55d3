import copy
import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rlcore as rl
from rlcore.encoding import digest
from rlcore.mdp.cells import Cells


def coin(reward=0.0, **rest):
    return rl.MDP.from_arrays(np.full((2, 1, 2), 0.5), [[reward], [1]], **{"gamma": 0.9, **rest})


def test_models_compare_by_content():
    assert len({coin(), coin(-0.0)}) == len({digest(coin()), digest(coin(-0.0))}) == 1
    assert len({coin(), coin(2), coin(gamma=0.5), coin(start=0), coin(terminal=[1])}) == 5


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_equal_and_read_only(clone):
    for mdp in coin(start=1), rl.problems.grid_3x4(), rl.problems.maximization_bias():
        twin = clone(mdp)
        assert twin == mdp
        arrays = *twin.entries, twin.start, twin.legal, twin.terminal, twin.expected_rewards
        assert not any(array.flags.writeable for array in arrays)
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            twin.gamma = 0


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.floats(-9e-7, 9e-7))
def test_checking_a_model_twice_changes_no_bit(weights, drift):
    chances = np.array([*weights, 0.1]) / (sum(weights) + 0.1) * (1 + drift)
    table = {0: {0: [(p, s, 1, False) for s, p in enumerate(chances)]}}
    mdp = rl.MDP.from_table(table, gamma=1, start=dict(enumerate(chances)))
    assert attrs.evolve(mdp) == mdp
    assert mdp.entries.probabilities.min() > 0
    assert mdp.entries.probabilities.sum() == pytest.approx(1, abs=2e-14)


@pytest.mark.parametrize(
    ("rest", "error", "message"),
    [
        ({"gamma": 1.1}, ValueError, "gamma"),
        ({"gamma": np.nan}, ValueError, "gamma"),
        ({"gamma": "1"}, TypeError, "gamma"),
        ({"start": 2}, ValueError, "start"),
        ({"start": 0.5}, TypeError, "start"),
        ({"start": [1]}, ValueError, "start"),
        ({"start": [2, -1]}, ValueError, "start: state 1"),
        ({"terminal": [2]}, ValueError, "terminal"),
        ({"terminal": [-1]}, ValueError, "terminal"),
        ({"legal": [[True]]}, ValueError, "legal"),
    ],
)
def test_bad_settings(rest, error, message):
    with pytest.raises(error, match=message):
        coin(**rest)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"next_states": np.array([0, 1, 0, 2])}, "next state 2"),
        ({"next_states": np.array([0, -1, 0, 1])}, "next state -1"),
        ({"offsets": np.array([0, 5, 4])}, "offsets"),
        ({"rewards": np.zeros(3)}, "differ in length"),
        ({"reward_deviations": np.full(4, -1.0)}, "standard deviation"),
        ({"terminated": np.zeros(4)}, "terminated"),
    ],
)
def test_outcomes_that_would_mislead_compiled_code_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        attrs.evolve(coin(), entries=coin().entries._replace(**change))


def test_unknown_labels_and_indices():
    mdp = rl.problems.worked_example()
    with pytest.raises(ValueError, match="no state has the label 'Z'"):
        mdp.state_index("Z")
    with pytest.raises(ValueError, match="no action has the label 0"):
        mdp.action_index(0)
    with pytest.raises(ValueError, match="state must be from 0 to 5"):
        mdp.outcomes(-1, 0)


def test_endless_states():
    table = {
        "safe": {0: [(1, "safe", 0, True)]},
        "risky": {0: [(0.5, "safe", 0, False), (0.5, "trap", 0, False)]},
        "trap": {0: [(1, "trap", 0, False)]},
    }
    trapped, at_risk = rl.MDP.from_table(table, gamma=1).endless
    assert (trapped.tolist(), at_risk.tolist()) == ([False, False, True], [False, True, True])


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_cells_behave_as_their_tuple(chosen):
    plain = tuple(sorted(chosen))
    cells = Cells(np.array(plain))
    assert cells == plain
    assert (hash(cells), repr(cells), tuple(cells)) == (hash(plain), repr(plain), plain)
    assert (cells[-1], cells[1:]) == (plain[-1], plain[1:])
    assert [cells.index(cell) for cell in plain] == list(range(len(plain)))
    for probe in *np.ndindex(6, 6), None, "a", 3, (), (0,), (0, "a"), (0, 0, 0):
        assert (probe in cells) == (probe in plain)


def test_a_mazes_model_is_the_same_with_its_labels_written_out():
    mdp = rl.parse_maze("S W\nW F").mdp_at()
    listed = attrs.evolve(mdp, state_labels=list(mdp.state_labels))
    assert (listed, hash(listed), digest(listed)) == (mdp, hash(mdp), digest(mdp))
