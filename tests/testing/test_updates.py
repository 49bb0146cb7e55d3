import pickle
import random

import numpy as np
import pytest

import rlcore as rl
from rlcore.testing import Mismatch, check_update


def weights(row, epsilon):
    best = row == row.max()
    return epsilon / len(row) + (1 - epsilon) * best / best.sum()


def homework(
    ahead=lambda q, t, epsilon: q[t.next_state].max(),
    ends=lambda t: t.terminated,
    new=lambda old, r, v, alpha, gamma: old + alpha * (r + gamma * v - old),
    cell=lambda t: (t.state, t.action),
    table=lambda q: q,
):
    """Q-learning, with any of its parts replaced."""

    def update(q, t, alpha, gamma, epsilon):
        q = table(q)
        v = 0.0 if ends(t) else ahead(q, t, epsilon)
        q[cell(t)] = new(q[cell(t)], t.reward, v, alpha, gamma)
        return q

    return update


def double(value, coin=lambda: random.randrange(2)):
    def update(q, t, alpha, gamma, epsilon):
        i = coin()
        v = value(q[i, t.next_state], q[1 - i, t.next_state], epsilon)
        homework(lambda *_: v)(q[i], t, alpha, gamma, epsilon)
        return q

    return update


def with_lists(q, t, alpha, gamma, epsilon):
    rows = [list(row) for row in q]
    target = t.reward + (1 - t.terminated) * gamma * max(rows[t.next_state])
    rows[t.state][t.action] = (1 - alpha) * rows[t.state][t.action] + alpha * target
    return rows


def in_float32(update):
    def rounded(q, t, *rates):
        return update(q.astype(np.float32), t, *map(np.float32, rates))

    return rounded


def expecting(policy):
    return homework(lambda q, t, epsilon: policy(q[t.next_state], epsilon) @ q[t.next_state])


def first_weights(row, epsilon):
    return epsilon / len(row) + (1 - epsilon) * np.eye(len(row))[row.argmax()]


def any_best(row):
    return random.choice(np.flatnonzero(row == row.max()))


SARSA = homework(lambda q, t, _: q[t.next_state, t.next_action])
DOUBLE_Q = double(lambda a, b, _: b[a.argmax()])
DOUBLE_EXPECTED = double(lambda a, b, epsilon: weights(a, epsilon) @ b)

RIGHT = {
    "in place": (rl.QLearning, homework()),
    "copying": (rl.QLearning, homework(table=np.copy)),
    "lists": (rl.QLearning, with_lists),
    "float32": (rl.QLearning, in_float32(with_lists)),
    "sarsa": (rl.Sarsa, SARSA),
    "expected": (rl.ExpectedSarsa, expecting(weights)),
    "expected, first tie": (rl.ExpectedSarsa, expecting(first_weights)),
    "expected, float32": (rl.ExpectedSarsa, in_float32(expecting(weights))),
    "double": (rl.DoubleQ, in_float32(DOUBLE_Q)),
    "double, any tie": (rl.DoubleQ, double(lambda a, b, _: b[any_best(a)], lambda: 1)),
    "double expected": (rl.DoubleExpectedSarsa, in_float32(DOUBLE_EXPECTED)),
    "double expected, first tie": (
        rl.DoubleExpectedSarsa,
        double(lambda a, b, epsilon: first_weights(a, epsilon) @ b),
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_updates_pass(name):
    rule, update = RIGHT[name]
    assert check_update(update, rule) is None


def formula(new):
    return homework(new=new)


def next_row(value):
    return homework(lambda q, t, _: value(q[t.next_state]))


def counted_twice(row, epsilon):
    return epsilon / len(row) + (1 - epsilon) * (row == row.max())


def both_tables(q, *rest):
    return [
        double(lambda a, b, _: b[a.argmax()], lambda i=i: i)(q.copy(), *rest)[i] for i in (0, 1)
    ]


def clears_first(q, t, alpha, gamma, epsilon):
    q[t.state, t.action] *= 1 - alpha
    q[t.state, t.action] += alpha * (t.reward + gamma * q[t.next_state].max() * (not t.terminated))
    return q


Q = rl.QLearning
KNOWN = [
    (Q, homework(ends=lambda t: False), "bootstraps through termination"),
    (rl.Sarsa, homework(lambda q, t, _: q[t.next_state, t.action]), "should value `next_action`"),
    (Q, homework(ends=lambda t: t.done), "takes truncation for termination"),
    (Q, in_float32(homework(ends=lambda t: t.done)), "takes truncation for termination"),
    (Q, homework(ends=lambda t: t.truncated), "tests `truncated`"),
    (Q, formula(lambda q, r, v, a, g: q + a * (r + v - q)), "gamma is left out"),
    (Q, formula(lambda q, r, v, a, g: q + a * (g * (r + v) - q)), "the reward too"),
    (Q, formula(lambda q, r, v, a, g: q + a * (r + g * (v - q))), "the old value too"),
    (Q, formula(lambda q, r, v, a, g: q + g * (r + a * v - q)), "gamma are swapped"),
    (Q, formula(lambda q, r, v, a, g: a * q + (1 - a) * (r + g * v)), "1 - alpha are swapped"),
    (Q, formula(lambda q, r, v, a, g: q + a * (r + g * v) - q), "alpha is misplaced"),
    (Q, formula(lambda q, r, v, a, g: q + a * (r + g * v)), "not subtracted"),
    (Q, formula(lambda q, r, v, a, g: r + g * v), "alpha is left out"),
    (Q, formula(lambda q, r, v, a, g: int(q + a * (r + g * v - q))), "integer table"),
    (Q, homework(table=lambda q: q.astype(int)), "integer table"),
    (Q, homework(cell=lambda t: (t.next_state, t.action)), "wrong cell: [next_state, action]"),
    (Q, homework(cell=lambda t: (t.action, t.state)), "wrong cell: [action, state]"),
    (Q, homework(cell=lambda t: t.state), "whole row"),
    (Q, homework(lambda q, t, _: q[t.state].max()), "looks ahead from `state`"),
    (Q, next_row(lambda row: max(0, *row)), "starts from 0"),
    (Q, next_row(lambda row: max(row[:-1])), "leaves out the last action"),
    (Q, next_row(np.argmax), "uses argmax"),
    (Q, SARSA, "rule of SARSA"),
    (rl.Sarsa, homework(), "rule of Q-learning"),
    (rl.ExpectedSarsa, homework(), "rule of Q-learning"),
    (rl.ExpectedSarsa, expecting(counted_twice), "counted twice"),
    (rl.DoubleQ, double(lambda a, b, _: a.max()), "with one table"),
    (rl.DoubleQ, double(lambda a, b, _: b.max()), "with one table"),
    (rl.DoubleQ, double(lambda a, b, _: a[b.argmax()]), "roles are swapped"),
    (rl.DoubleQ, both_tables, "both tables"),
    (rl.DoubleQ, DOUBLE_EXPECTED, "rule of Double Expected SARSA"),
    (rl.DoubleExpectedSarsa, double(lambda a, b, e: weights(a, e) @ a), "with one table"),
    (rl.DoubleExpectedSarsa, double(lambda a, b, e: counted_twice(a, e) @ b), "counted twice"),
]


def failure(update, rule=rl.QLearning):
    with pytest.raises(Mismatch) as caught:
        check_update(update, rule)
    return caught.value


@pytest.mark.parametrize(("rule", "update", "words"), KNOWN, ids=[row[2] for row in KNOWN])
def test_known_mistakes_are_named(rule, update, words):
    assert words in failure(update, rule).diagnosis


UNKNOWN = {
    "state 0": homework(ends=lambda t: t.terminated or not t.next_state),
    "self-loop": clears_first,
    "ending in place": homework(ends=lambda t: t.terminated and t.state != t.next_state),
    "gamma near 1": formula(
        lambda q, r, v, a, g: q + a * (r + (0.99 if 0.99 < g < 1 else g) * v - q)
    ),
    "rounded": formula(lambda q, r, v, a, g: round(q + a * (r + g * v - q), 5)),
    "low sentinel": next_row(lambda row: max(-9999, *row)),
    "wide table": next_row(lambda row: max(row[:8])),
    # Its smallest failure is just what a known mistake would give.
    "two mistakes": homework(lambda q, t, _: max(0, *q[t.next_state]), lambda t: False),
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_subtle_faults_are_reached_and_not_guessed_at(name):
    mismatch = failure(UNKNOWN[name])
    assert mismatch.diagnosis is None
    assert "No known mistake" in str(mismatch)
    assert not np.array_equal(UNKNOWN[name](*mismatch.example), with_lists(*mismatch.example))


def test_the_report_shows_the_smallest_input_and_the_arithmetic():
    mismatch = failure(homework(ends=lambda t: t.done))
    q, transition, alpha, gamma, _ = mismatch.example
    old = q.item()
    assert (abs(old), alpha, gamma) == (1, 0.5, 0.5)
    assert transition == rl.Transition(0, 0, 0.0, 0, truncated=True, next_action=0)
    assert f"0 + 0.5 * {old:g} = {old / 2:g}" in str(mismatch)
    assert f"q = [[{0.75 * old:g}]]\n\nCame back:\n    [[{0.5 * old:g}]]" in str(mismatch)


def test_the_report_is_the_same_each_time_and_survives_pickling():
    first, second = failure(SARSA), pickle.loads(pickle.dumps(failure(SARSA)))
    assert (str(first), first.example) == (str(second), second.example)
    assert first.diagnosis == second.diagnosis


@pytest.mark.parametrize(
    ("update", "words"),
    [
        (lambda q, *_: q[99], "raised IndexError"),
        (lambda q: q, "raised TypeError"),
        (lambda q, *_: None, "returned nothing"),
        (lambda q, *_: q[0, 0], "has shape () and not (1, 1)"),
        (lambda q, *_: q * 0 / 0, "holds NaN"),
        (lambda q, *_: q + np.inf, "holds an infinity"),
        (lambda q, *_: (q, 0.0), "not an array of numbers"),
        (lambda q, *_: "\x1b[2J", "not an array of numbers"),
    ],
)
def test_a_function_with_no_usable_answer_is_told_so(update, words):
    mismatch = failure(update)
    assert words in str(mismatch)
    assert "q = [[0]]" in str(mismatch)
    assert "\x1b" not in str(mismatch)
    assert mismatch.diagnosis is None
    assert (mismatch.__cause__ is not None) == words.startswith("raised")


@pytest.mark.parametrize("rule", [rl.QLearning(), rl.MonteCarlo, rl.DynaQ, "q", []])
def test_the_rule_is_a_one_step_class(rule):
    with pytest.raises(TypeError, match=r"one of the classes rl\.QLearning"):
        check_update(homework(), rule)


def test_the_function_is_callable():
    with pytest.raises(TypeError, match="a function to check"):
        check_update(np.zeros(2), rl.QLearning)
