import numpy as np
import pytest

from rlcore.testing import Mismatch, check_policy


def favouring(pick, share=lambda best: best / best.sum()):
    return lambda row, epsilon: epsilon / len(row) + (1 - epsilon) * share(pick(row))


def with_lists(row, epsilon):
    best = [a for a, value in enumerate(row) if np.isclose(value, max(row))]
    return [epsilon / len(row) + (a in best) * (1 - epsilon) / len(best) for a in range(len(row))]


def maxima(row):
    return row == row.max()


def in_float32(row, epsilon):
    return favouring(maxima)(row.astype(np.float32), np.float32(epsilon)).astype(np.float32)


@pytest.mark.parametrize("policy", [favouring(maxima), with_lists, in_float32])
def test_right_policies_pass(policy):
    assert check_policy(policy) is None


def first(row):
    return np.arange(len(row)) == row.argmax()


def overwrites(row, epsilon):
    return np.where(maxima(row), (1 - epsilon) / maxima(row).sum(), epsilon / len(row))


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        (favouring(first), "Ties go to the first"),
        (favouring(lambda row: first(row[::-1])[::-1]), "Ties go to the last"),
        (favouring(maxima, lambda best: best), "Ties are counted twice"),
        (favouring(lambda row: row == row.min()), "The policy prefers the lowest"),
        (lambda row, epsilon: with_lists(row, 1 - epsilon), "Epsilon and 1 - epsilon"),
        (overwrites, "The best action lacks its share"),
        (favouring(lambda row: maxima(abs(row))), None),
        (favouring(lambda row: maxima(row.round(2))), None),
    ],
)
def test_wrong_policies_fail_with_their_diagnosis_or_none(policy, words):
    with pytest.raises(Mismatch) as caught:
        check_policy(policy)
    assert caught.value.diagnosis is None if words is None else words in caught.value.diagnosis


def test_the_smallest_tie_is_shown():
    with pytest.raises(Mismatch, match=r"probabilities = \[0.5, 0.5\]") as caught:
        check_policy(favouring(first))
    assert caught.value.example.row.tolist() == [0, 0]
