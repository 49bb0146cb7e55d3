import numpy as np
import pytest

from rlcore.testing import Mismatch, check_planner


def sweeping(done=lambda change: abs(change).max() < 1e-6, best=np.max, most=10**5, dtype=float):
    def value_iteration(P, R, gamma):
        P, R, v = P.astype(dtype), R.astype(dtype), np.zeros(len(P), dtype)
        for _ in range(most):
            v, last = best(R + dtype(gamma) * (P @ v), axis=1), v
            if done(v - last):
                break
        return v

    return value_iteration


def in_place(threshold):
    def value_iteration(P, R, gamma):
        v, change = [0.0] * len(P), np.inf
        while change >= threshold:
            change = 0.0
            for s, old in enumerate(v):
                v[s] = max(R[s] + gamma * P[s] @ v)
                change = max(change, abs(v[s] - old))
        return v

    return value_iteration


def howard(P, R, gamma):
    states, v = np.arange(len(P)), np.zeros(len(P))
    for _ in range(20):
        policy = (R + gamma * P @ v).argmax(axis=1)
        v = np.linalg.solve(np.eye(len(P)) - gamma * P[states, policy], R[states, policy])
    return v


@pytest.mark.parametrize(
    "planner", [sweeping(), sweeping(dtype=np.float32), in_place(1e-4), howard]
)
def test_right_planners_pass(planner):
    assert check_planner(planner) is None


def test_the_tolerance_can_be_set():
    assert check_planner(in_place(1e-2), tolerance=1e-2) is None
    with pytest.raises(Mismatch, match="stops early"):
        check_planner(in_place(1e-4), tolerance=1e-6)
    with pytest.raises(ValueError, match="tolerance"):
        check_planner(howard, tolerance=-1)


WRONG = {
    "ten sweeps": (sweeping(most=10), "It stops early"),
    "a cap of a thousand": (sweeping(most=1000), "It stops early"),
    "a loose threshold": (in_place(1e-2), "It stops early"),
    "no abs": (sweeping(lambda change: change.max() < 1e-6), "It stops early"),
    "span": (sweeping(lambda change: np.ptp(change) < 1e-6), "off by a constant"),
    "shifted": (lambda *problem: howard(*problem) + 0.001, "off by a constant"),
    "relative": (lambda *problem: (v := howard(*problem)) - v[0], "off by a constant"),
    "minimum": (lambda P, R, gamma: -howard(P, -R, gamma), "the minimum"),
    "mean": (sweeping(best=np.mean), "the random policy"),
    "floor": (sweeping(best=lambda q, axis: q.max(axis, initial=0)), "starts from 0"),
    "last action": (lambda P, R, gamma: howard(P[:, :-1], R[:, :-1], gamma), "the last action"),
    "discounted reward": (lambda P, R, gamma: howard(P, gamma * R, gamma), "the reward too"),
    "gamma near 1": (lambda P, R, gamma: howard(P, R, min(gamma, 0.99)), None),
    "divides by gamma": (lambda P, R, gamma: howard(P, R, gamma) + 0 / gamma, None),
    "scaled": (lambda *problem: howard(*problem) * 0.99, None),
    "with its policy": (lambda *problem: (howard(*problem), howard(*problem)), None),
}


@pytest.mark.parametrize("name", WRONG)
def test_wrong_planners_fail_with_their_diagnosis_or_none(name):
    planner, words = WRONG[name]
    with pytest.raises(Mismatch) as caught:
        check_planner(planner)
    assert caught.value.diagnosis is None if words is None else words in caught.value.diagnosis
    assert caught.value.example.P.shape[0] == 1


def test_a_cap_is_shown_on_one_state():
    with pytest.raises(Mismatch, match=r"1 \+ 0.999 \* -?1000 = -?1000"):
        check_planner(sweeping(most=1000))
