"""Check a function that makes one temporal-difference update."""

from __future__ import annotations

import functools
from collections.abc import Callable
from random import Random
from typing import Any

from rlcore import checks
from rlcore.arrays import Floats
from rlcore.targets import td_target
from rlcore.testing.examples import draw_values, show
from rlcore.testing.policies import EPSILONS, chances
from rlcore.testing.rules import NEXT_VALUES, Rule, UpdateExample, gives, next_value, updated
from rlcore.testing.search import Reference, check
from rlcore.testing.update_mistakes import mistakes
from rlcore.transition import Transition

_SHAPES = (1, 1), (1, 3), (2, 1), (2, 2), (2, 4), (3, 2), (3, 3), (4, 5), (5, 3), (12, 9)
_ALPHAS = 0.0, 0.001, 0.1, 0.1, 0.25, 0.3, 0.5, 0.7, 0.9, 1.0
_GAMMAS = 0.0, 0.3, 0.5, 0.9, 0.95, 0.99, 0.999, 1.0


def check_update(fn: Callable[[Floats, Transition, float, float, float], Any], rule: Rule) -> None:
    """Raise a `Mismatch` unless `fn(q, transition, alpha, gamma, epsilon)` follows the rule.

    `q` is the function's own (S, A) copy, which it may change. It returns the table after the
    update. A double rule takes and returns both tables as (2, S, A), and may write to either.
    The transition always has a `next_action`.

    >>> import rlcore as rl
    >>> def sarsa(q, t, alpha, gamma, epsilon):
    ...     ahead = 0 if t.terminated else q[t.next_state, t.next_action]
    ...     q[t.state, t.action] += alpha * (t.reward + gamma * ahead - q[t.state, t.action])
    ...     return q
    >>> check_update(sarsa, rl.Sarsa)
    """
    __tracebackhide__ = True
    if not (isinstance(rule, type) and rule in NEXT_VALUES):
        names = ", ".join(f"rl.{known.__name__}" for known in NEXT_VALUES)
        given = rule.__name__ if isinstance(rule, type) else checks.describe(rule)
        raise TypeError(f"the rule must be one of the classes {names}, not {given}")
    accepts = functools.partial(gives, rule, updated)
    arithmetic = functools.partial(_arithmetic, rule)
    reference = Reference(rule.__name__, accepts, arithmetic, lambda _: mistakes(rule))
    check(fn, reference, _examples(rule.n_tables))


@functools.cache
def _examples(n_tables: int) -> list[UpdateExample]:
    random = Random(0)
    return [_draw(random, n_tables) for _ in range(1000)]


def _draw(random: Random, n_tables: int) -> UpdateExample:
    n_states, n_actions = random.choice(_SHAPES)
    q = draw_values(random, n_tables, n_states, n_actions)
    transition = Transition(
        state=random.randrange(n_states),
        action=random.randrange(n_actions),
        reward=draw_values(random, 1)[0],
        next_state=random.randrange(n_states),
        terminated=random.random() < 0.25,
        truncated=random.random() < 0.25,
        next_action=random.randrange(n_actions),
    )
    alpha, gamma, epsilon = map(random.choice, (_ALPHAS, _GAMMAS, EPSILONS))
    return UpdateExample(q if n_tables == 2 else q[0], transition, alpha, gamma, epsilon)


def _arithmetic(rule: Rule, example: UpdateExample) -> str:
    ways = ["\n".join(_steps(rule, example, which)) for which in range(rule.n_tables)]
    return "\nor, writing to the other table:\n".join(ways)


def _steps(rule: Rule, example: UpdateExample, which: int) -> list[str]:
    t, cell = example.transition, example.cell(which)
    value, tables = next_value(rule, example, which), updated(rule, example, which)
    target = show(td_target(t.reward, t.terminated, example.gamma, value))
    if t.terminated:
        lines = [f"target = reward = {target}, since nothing follows termination"]
    else:
        chooser, judge = example.rows(which)
        source = NEXT_VALUES[rule].format(
            chooser=show(chooser),
            judge=show(judge),
            chances=show(chances(chooser, example.epsilon)),
            next_action=t.next_action,
        )
        numbers = f"{show(t.reward)} + {show(example.gamma)} * {show(value)}"
        lines = [
            f"next value = {source} = {show(value)}",
            f"target = reward + gamma * next value = {numbers} = {target}",
        ]
    old = show(example.tables[cell])
    move = f"{old} + {show(example.alpha)} * ({target} - {old}) = {show(tables[cell])}"
    return [
        *lines,
        f"q{list(cell[-example.q.ndim :])} = old + alpha * (target - old) = {move}",
        f"q = {show(tables.reshape(example.q.shape))}",
    ]
