"""Known mistakes in a one-step update. Each is the right rule with one part replaced."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlcore.agents.catalog import DoubleExpectedSarsa, DoubleQ, ExpectedSarsa, QLearning, Sarsa
from rlcore.arrays import Floats, Row
from rlcore.targets import td_target, toward
from rlcore.testing.policies import MISTAKEN_POLICIES, chances
from rlcore.testing.rules import Rule, Update, UpdateExample, gives, next_value, updated
from rlcore.testing.search import Mistake
from rlcore.transition import Transition


def mistakes(rule: Rule) -> Iterator[Mistake[UpdateExample]]:
    """Those that can be made with this rule."""
    known = [*_ANY_RULE, *_PARTICULAR[rule], *_other_rules(rule)]
    if rule.n_tables == 2:
        known += _TWO_TABLES
    if rule in (ExpectedSarsa, DoubleExpectedSarsa):
        known += _other_policies()
    for words, update in known:
        yield Mistake(words, functools.partial(gives, rule, update))


def _reading(field: str, misread: Callable[[Transition], Any]) -> Update:
    """The right rule, with one field of the transition misread."""
    return lambda rule, x, which: updated(
        rule, x.with_transition(**{field: misread(x.transition)}), which
    )


def _rates(rates: Callable[[float, float], tuple[float, float]]) -> Update:
    """The right rule, with another α and γ."""

    def update(rule: Rule, x: UpdateExample, which: int) -> Floats:
        alpha, gamma = rates(x.alpha, x.gamma)
        return updated(rule, x.but(alpha=alpha, gamma=gamma), which)

    return update


def _formula(new: Callable[[float, float, float, float, float], float]) -> Update:
    """`new(old, reward, next value, α, γ)` is written. After termination the next value is 0."""

    def update(rule: Rule, x: UpdateExample, which: int) -> Floats:
        t, cell = x.transition, x.cell(which)
        value = 0.0 if t.terminated else next_value(rule, x, which)
        return _written(x, cell, new(x.tables[cell], t.reward, value, x.alpha, x.gamma))

    return update


def _valuing(value: Callable[[Row, Row, UpdateExample], float]) -> Update:
    """The next state is worth `value(row of the table written, row of the other, example)`."""

    def update(rule: Rule, x: UpdateExample, which: int) -> Floats:
        t, cell = x.transition, x.cell(which)
        ahead = 0.0 if t.terminated else value(*x.rows(which), x)
        target = td_target(t.reward, t.terminated, x.gamma, ahead)
        return _written(x, cell, toward(x.tables[cell], target, x.alpha))

    return update


def _writing(place: Callable[[Transition], tuple[Any, Any]], *, reads_there: bool) -> Update:
    """The update lands in another cell, and may take the old value from there too."""

    def update(rule: Rule, x: UpdateExample, which: int) -> Floats:
        cell = which, *place(x.transition)
        if not reads_there:
            return _written(x, cell, updated(rule, x, which)[x.cell(which)])
        target = updated(rule, x.but(alpha=1.0), which)[x.cell(which)]
        return _written(x, cell, toward(x.tables[cell], target, x.alpha))

    return update


def _written(x: UpdateExample, cell: Any, value: float) -> Floats:
    tables = x.tables.copy()
    tables[cell] = value
    return tables


def _swapped_roles(rule: Rule, x: UpdateExample, which: int) -> Floats:
    return _valuing(lambda *_: next_value(rule, x, 1 - which))(rule, x, which)


def _both_tables(rule: Rule, x: UpdateExample, which: int) -> Floats:
    return np.array([updated(rule, x, table)[table] for table in (0, 1)])


def _other_rules(rule: Rule) -> Iterator[tuple[str, Update]]:
    for other, (name, habit) in _RULES.items():
        if other is not rule and other.n_tables == rule.n_tables:
            words = f"This is the rule of {name}, which {habit}."
            yield words, functools.partial(lambda other, _, *rest: updated(other, *rest), other)


def _other_policies() -> Iterator[tuple[str, Update]]:
    def expecting(policy: Callable[[Row, float], Floats]) -> Update:
        return _valuing(lambda chooser, judge, x: float(policy(chooser, x.epsilon) @ judge))

    return ((words, expecting(policy)) for words, policy in MISTAKEN_POLICIES)


_RULES: dict[Rule, tuple[str, str]] = {
    QLearning: ("Q-learning", "values the best next action"),
    Sarsa: ("SARSA", "values the next action taken"),
    ExpectedSarsa: ("Expected SARSA", "averages the next values under the policy"),
    DoubleQ: ("Double Q-learning", "values the best next action"),
    DoubleExpectedSarsa: ("Double Expected SARSA", "averages the next values under the policy"),
}
_WRONG_CELLS: dict[str, Callable[[Transition], tuple[Any, Any]]] = {
    "[next_state, action]": lambda t: (t.next_state, t.action),
    "[state, next_action]": lambda t: (t.state, t.next_action),
    "[next_state, next_action]": lambda t: (t.next_state, t.next_action),
    "[action, state]": lambda t: (t.action, t.state),
    "[state, 0]": lambda t: (t.state, 0),
    "the state's whole row": lambda t: (t.state, slice(None)),
}
_INTEGERS = "Fractions are dropped, as in an integer table. Keep the values as floats."

_ANY_RULE: list[tuple[str, Update]] = [
    (
        "It bootstraps through termination. When `terminated` is set, the target is the reward "
        "alone, whatever the next state's row holds.",
        _reading("terminated", lambda t: False),
    ),
    (
        "It takes truncation for termination. An episode that is cut short still bootstraps: "
        "test `terminated`, not `done`.",
        _reading("terminated", lambda t: t.done),
    ),
    (
        "It tests `truncated` where it should test `terminated`.",
        _reading("terminated", lambda t: t.truncated),
    ),
    (
        "It bootstraps through termination when the step is truncated as well.",
        _reading("terminated", lambda t: t.terminated and not t.truncated),
    ),
    (
        "The test of `terminated` is the wrong way round.",
        _reading("terminated", lambda t: not t.terminated),
    ),
    (
        "It skips the update on termination, so the last reward is never learned.",
        lambda rule, x, which: x.tables if x.transition.terminated else updated(rule, x, which),
    ),
    (
        "On termination it stores the reward outright, without the step size alpha.",
        lambda rule, x, which: updated(
            rule, x.but(alpha=1.0) if x.transition.terminated else x, which
        ),
    ),
    (
        "It looks ahead from `state` where it should from `next_state`.",
        _reading("next_state", lambda t: t.state),
    ),
    ("The reward is left out.", _reading("reward", lambda t: 0.0)),
    ("The reward has the wrong sign.", _reading("reward", lambda t: -t.reward)),
    ("The discount gamma is left out.", _rates(lambda alpha, gamma: (alpha, 1.0))),
    ("It never bootstraps: the next value is left out.", _rates(lambda alpha, gamma: (alpha, 0.0))),
    ("The discount gamma is applied twice.", _rates(lambda alpha, gamma: (alpha, gamma**2))),
    ("The step size alpha is left out.", _rates(lambda alpha, gamma: (1.0, gamma))),
    ("The step size alpha is applied twice.", _rates(lambda alpha, gamma: (alpha**2, gamma))),
    ("The weights alpha and 1 - alpha are swapped.", _rates(lambda a, gamma: (1 - a, gamma))),
    ("The step size alpha and the discount gamma are swapped.", _rates(lambda a, g: (g, a))),
    ("The table comes back unchanged.", lambda rule, x, which: x.tables),
    (
        "The discount gamma is misplaced: it multiplies the reward too.",
        _formula(lambda q, r, v, alpha, gamma: q + alpha * (gamma * (r + v) - q)),
    ),
    (
        "The discount gamma is misplaced: it multiplies the reward, and not the next value.",
        _formula(lambda q, r, v, alpha, gamma: q + alpha * (gamma * r + v - q)),
    ),
    (
        "The discount gamma is misplaced: it multiplies the old value too.",
        _formula(lambda q, r, v, alpha, gamma: q + alpha * (r + gamma * (v - q))),
    ),
    (
        "The step size alpha is misplaced: it multiplies the target, but not the old value.",
        _formula(lambda q, r, v, alpha, gamma: alpha * (r + gamma * v)),
    ),
    (
        "The step size alpha is misplaced: it multiplies only the reward.",
        _formula(lambda q, r, v, alpha, gamma: alpha * r + gamma * v),
    ),
    (
        "The old value is not subtracted: alpha multiplies the target, not the error.",
        _formula(lambda q, r, v, alpha, gamma: q + alpha * (r + gamma * v)),
    ),
    (
        "It stores alpha times the error, and does not add it to the old value.",
        _formula(lambda q, r, v, alpha, gamma: alpha * (r + gamma * v - q)),
    ),
    (
        "The error has the wrong sign, so the value moves away from its target.",
        _formula(lambda q, r, v, alpha, gamma: q - alpha * (r + gamma * v - q)),
    ),
    (_INTEGERS, lambda rule, x, which: np.trunc(updated(rule, x.but(q=np.trunc(x.q)), which))),
    (_INTEGERS, lambda rule, x, which: np.trunc(updated(rule, x, which))),
    (
        _INTEGERS,
        lambda rule, x, which: _written(
            x, x.cell(which), np.trunc(updated(rule, x, which)[x.cell(which)])
        ),
    ),
    *(
        (
            f"It writes to the wrong cell: {name}, and not [state, action].",
            _writing(place, reads_there=reads_there),
        )
        for name, place in _WRONG_CELLS.items()
        for reads_there in (False, True)
    ),
]

_TWO_TABLES: list[tuple[str, Update]] = [
    ("It updates both tables. Each step should write to only one.", _both_tables),
    (
        "The tables' roles are swapped. The one that is written should choose the action, and the "
        "other value it.",
        _swapped_roles,
    ),
]

_ONE_TABLE = (
    "It chooses and values the next action with one table, the same for both. The table that is "
    "written should choose, and the other value."
)

_PARTICULAR: dict[Rule, list[tuple[str, Update]]] = {
    QLearning: [
        (
            "The maximum starts from 0, so it is wrong when all the next values are negative.",
            _valuing(lambda row, _, x: max(0.0, row.max())),
        ),
        (
            "It uses argmax, the best action's index, where it needs max, that action's value.",
            _valuing(lambda row, _, x: float(row.argmax())),
        ),
        (
            "The maximum leaves out the last action.",
            _valuing(lambda row, _, x: np.sort(row[:-1])[-1]),
        ),
        (
            "The maximum leaves out the first action.",
            _valuing(lambda row, _, x: np.sort(row[1:])[-1]),
        ),
        ("It takes the minimum of the next values.", _valuing(lambda row, _, x: row.min())),
        ("It takes the mean of the next values.", _valuing(lambda row, _, x: row.mean())),
        ("The maximum is over the whole table.", _valuing(lambda row, _, x: x.q.max())),
        (
            "It values the same action in the next state, not the best one.",
            _valuing(lambda row, _, x: row[x.transition.action]),
        ),
    ],
    Sarsa: [
        (
            "It values `action` in the next state, where it should value `next_action`.",
            _reading("next_action", lambda t: t.action),
        ),
    ],
    ExpectedSarsa: [],
    DoubleQ: [
        (_ONE_TABLE, _valuing(lambda own, other, x: own.max())),
        (_ONE_TABLE, _valuing(lambda own, other, x: other.max())),
    ],
    DoubleExpectedSarsa: [
        (_ONE_TABLE, _valuing(lambda own, other, x: float(chances(own, x.epsilon) @ own))),
        (_ONE_TABLE, _valuing(lambda own, other, x: float(chances(other, x.epsilon) @ other))),
    ],
}
