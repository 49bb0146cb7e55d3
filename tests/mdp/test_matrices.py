import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import rlcore as rl
from tests.problems.oracles import optimal_v


@st.composite
def arrays(draw):
    """P, R (S, A, S), terminal and legal, with many zeros."""
    n_states, n_actions = draw(st.integers(1, 5)), draw(st.integers(1, 5))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    P = rng.integers(0, 3, (n_states, n_actions, n_states)).astype(float)
    P[:, :, 0] += P.sum(axis=2) == 0
    P /= P.sum(axis=2, keepdims=True)
    return P, rng.normal(size=P.shape), rng.random(n_states) < 0.2, rng.random(P.shape[:2]) < 0.8


def chain():
    return np.array([[[0.5, 0.5], [1, 0]], [[0, 1], [0.25, 0.75]]]), np.array([[1.0, 2], [3, 4]])


@given(arrays())
def test_every_layout_gives_the_same_model(example):
    P, R, terminal, legal = example
    rest = {"gamma": 0.9, "terminal": terminal, "legal": legal, "start": 0}
    by_action, means = P.transpose(1, 0, 2), R[:, :, 0]
    matrices = [sparse.csc_matrix(matrix) for matrix in by_action]
    dense = rl.MDP.from_arrays(P, means, **rest)
    assert dense == rl.MDP.from_arrays(P.tolist(), means.tolist(), **rest)
    assert dense == rl.MDP.from_sparse(sparse.coo_array(P.reshape(-1, len(P))), means, **rest)
    assert dense == rl.MDP.from_toolbox(by_action, means, **rest)
    assert dense == rl.MDP.from_toolbox(matrices, means, **rest)
    by_outcome, paid = rl.MDP.from_arrays(P, R, **rest), R.transpose(1, 0, 2)
    assert by_outcome == rl.MDP.from_toolbox(by_action, paid, **rest)
    assert by_outcome == rl.MDP.from_toolbox(matrices, list(map(sparse.csr_array, paid)), **rest)


@given(arrays())
def test_arrays_come_back(example):
    P, R, terminal, legal = example
    mdp = rl.MDP.from_arrays(P, R, gamma=0.9, terminal=terminal, legal=legal)
    live, (dense, means) = legal & ~terminal[:, None], mdp.to_arrays()
    assert_array_equal(mdp.legal, live)
    assert_allclose(dense[live], P[live])
    assert_allclose(means[live], (P * R).sum(axis=2)[live])
    assert_allclose(dense.sum(axis=2), 1)
    assert_array_equal(means[mdp.terminal], 0)
    assert_array_equal(means[~live & ~mdp.terminal[:, None]], -np.inf)


def test_a_toolbox_reward_may_be_one_for_each_state():
    P, _ = chain()
    mdp = rl.MDP.from_toolbox(P.transpose(1, 0, 2), [5, 7], gamma=0.5)
    assert mdp.expected_rewards.tolist() == [[5, 5], [7, 7]]


def test_the_reward_axes_are_not_guessed_when_sizes_agree():
    P, R = chain()
    assert_array_equal(rl.MDP.from_arrays(P, R, gamma=0.5).expected_rewards, R)
    assert_array_equal(rl.MDP.from_toolbox(P, R, gamma=0.5).expected_rewards, R)


def test_ignored_rows_may_hold_anything():
    P, R = chain()
    P[1], R[1], P[0, 1], R[0, 1] = np.nan, np.inf, -1, -np.inf
    rest = {"gamma": 1, "terminal": [1], "legal": [[True, False], [True, True]]}
    mdp = rl.MDP.from_arrays(P, R, **rest)
    assert mdp.outcomes(0, 0) == ((0.5, 0, 1.0, False), (0.5, 1, 1.0, True))
    assert mdp.outcomes(0, 1) == mdp.outcomes(1, 0) == ()
    assert mdp == rl.MDP.from_sparse(sparse.csr_array(P.reshape(4, 2)), R, **rest)


def test_the_callers_arrays_stay_their_own():
    P, R = chain()
    matrix = sparse.csr_array(P.reshape(4, 2))
    models = rl.MDP.from_arrays(P, R, gamma=0.5), rl.MDP.from_sparse(matrix, R, gamma=0.5)
    P[:], R[:], matrix.data[:], matrix.indices[:] = 0, 0, 0, 0
    assert set(models) == {rl.MDP.from_arrays(*chain(), gamma=0.5)}


def test_float32_thirds_are_renormalised_but_three_decimals_are_refused():
    mdp = rl.MDP.from_arrays(np.full((3, 1, 3), 1 / 3, np.float32), np.ones((3, 1)), gamma=0.5)
    assert_allclose(mdp.to_arrays()[0], 1 / 3, rtol=1e-15)
    with pytest.raises(ValueError, match=r"state 0, action 0: .* sum to 0\.999,"):
        rl.MDP.from_arrays(np.full((3, 1, 3), 0.333), np.ones((3, 1)), gamma=0.5)


@pytest.mark.parametrize(
    ("row", "reward", "message"),
    [
        ([0, 0], 0, "sum to 0,"),
        ([0.5, 0.6], 0, "sum to 1.1,"),
        ([-0.5, 1.5], 0, "probability -0.5"),
        ([np.nan, 1], 0, "probability nan"),
        ([np.inf, 0], 0, "probability inf"),
        ([0, 1], np.nan, "reward nan"),
        ([0, 1], -np.inf, "reward -inf"),
    ],
)
def test_a_bad_row_is_named_in_every_layout(row, reward, message):
    P, R = chain()
    P[1, 0], R[1, 0] = row, reward
    for build, layout in [
        (rl.MDP.from_arrays, P),
        (rl.MDP.from_sparse, sparse.csr_array(P.reshape(4, 2))),
        (rl.MDP.from_toolbox, P.transpose(1, 0, 2)),
    ]:
        with pytest.raises(ValueError, match=f"state 1, action 0: .*{message}"):
            build(layout, R, gamma=0.9)


def test_a_nan_reward_is_refused_even_on_an_impossible_outcome():
    R = np.zeros((2, 2, 2))
    R[0, 1, 1] = np.nan
    with pytest.raises(ValueError, match="state 0, action 1: reward nan"):
        rl.MDP.from_arrays(chain()[0], R, gamma=0.9)


@pytest.mark.parametrize(
    ("build", "P", "R", "error", "message"),
    [
        ("from_arrays", np.ones((2, 3, 3)), np.ones((3, 2)), ValueError, "from_toolbox"),
        ("from_arrays", np.eye(2), np.ones((2, 1)), ValueError, r"\(S, A, S\)"),
        ("from_arrays", np.ones((0, 1, 0)), np.ones((0, 1)), ValueError, r"\(S, A, S\)"),
        ("from_arrays", np.ones((1, 2, 1)), np.ones((2, 1)), ValueError, "R must have shape"),
        ("from_arrays", [[[1]], [[1, 0]]], [[0]], ValueError, "different lengths"),
        ("from_arrays", [[["1"]]], [[0]], TypeError, "real numbers"),
        ("from_arrays", [[[1]]], np.array([[1j]]), TypeError, "real numbers"),
        ("from_arrays", sparse.eye_array(2), np.ones((2, 1)), TypeError, "from_sparse"),
        ("from_sparse", np.eye(2), np.ones((2, 1)), TypeError, "sparse matrix"),
        ("from_sparse", sparse.eye_array(3, 2), np.ones((2, 1)), ValueError, "P must have shape"),
        ("from_sparse", sparse.eye_array(2), np.ones(2), ValueError, "R must have shape"),
        ("from_toolbox", np.eye(2), np.ones(2), ValueError, r"\(A, S, S\)"),
        ("from_toolbox", [np.eye(2), np.eye(3)], np.ones(2), ValueError, r"P\[1\]"),
        ("from_toolbox", [np.eye(2)], np.ones((1, 2)), ValueError, "R must have shape"),
        ("from_toolbox", [np.eye(2)], np.ones((2, 2, 2)), ValueError, "R must hold 1 "),
    ],
)
def test_wrong_shapes_and_kinds(build, P, R, error, message):
    with pytest.raises(error, match=message):
        getattr(rl.MDP, build)(P, R, gamma=0.9)


def test_an_ending_in_a_live_state_adds_one_absorbing_state():
    mdp = rl.MDP.from_table({0: {0: [(0.5, 0, 1, False), (0.5, 0, 3, True)]}}, gamma=1)
    P, R = mdp.to_arrays()
    assert (P.tolist(), R.tolist()) == ([[[0.5, 0.5]], [[0, 1]]], [[2], [0]])
    assert optimal_v(mdp) == pytest.approx([4])


def test_a_large_sparse_model_stays_sparse():
    n_states, n_entries = 100_000, 1_200_000
    successors = np.random.default_rng(0).integers(n_states, size=n_entries, dtype=np.int32)
    rows = np.arange(0, n_entries + 1, 3, dtype=np.int32)
    P = sparse.csr_array((np.full(n_entries, 1 / 3), successors, rows), (4 * n_states, n_states))
    R = np.ones((n_states, 4))
    rl.MDP.from_arrays(*chain(), gamma=0.9)  # The compiler's memory is not the model's.
    tracemalloc.start()
    mdp = rl.MDP.from_sparse(P, R, gamma=0.9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 35 * n_entries
    with pytest.raises(ValueError, match="past the limit of 2 GiB"):
        mdp.to_arrays()
    P.data[-1] = 0.5
    with pytest.raises(ValueError, match="state 99999, action 3: probabilities sum"):
        rl.MDP.from_sparse(P, R, gamma=0.9)
