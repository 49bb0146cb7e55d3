"""Step sizes and exploration rates that change as an agent learns."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import attrs

from rlcore import checks
from rlcore.checks import setting
from rlcore.elementary import LN2, exp, log
from rlcore.jit import generic


class Progress(NamedTuple):
    """What a schedule may depend on. Neither count includes the step in hand."""

    steps: int  # Real steps of the whole run.
    visits: int  # Real visits: of the table's entry for `alpha`, and of the state for `epsilon`.


@generic
def rate(schedule: Any, progress: Progress) -> float:
    """The present value of a compiled schedule. A number is its own."""
    return schedule


class _Line(NamedTuple):
    start: float
    end: float
    steps: int


@rate.register(_Line)
def _along_line(line: _Line, progress: Progress) -> float:
    if progress.steps >= line.steps:
        return line.end
    return line.start + (line.end - line.start) * (progress.steps / line.steps)


@attrs.frozen
class Linear:
    """From `start` to `end` in a straight line over so many real steps, and then `end`."""

    start: float = setting(checks.number)
    end: float = setting(checks.number)
    steps: int = setting(checks.integer, 1, 2**53)


class _Decay(NamedTuple):
    start: float
    end: float
    half_life: float


@rate.register(_Decay)
def _along_decay(decay: _Decay, progress: Progress) -> float:
    left = exp(-LN2 * (progress.steps / decay.half_life))
    return left * decay.start + (1.0 - left) * decay.end


@attrs.frozen
class Exponential:
    """From `start` towards `end`, with the gap halved every `half_life` real steps."""

    start: float = setting(checks.number)
    end: float = setting(checks.number)
    half_life: float = setting(checks.positive)


class _Power(NamedTuple):
    power: float


@rate.register(_Power)
def _by_visits(schedule: _Power, progress: Progress) -> float:
    visits = progress.visits + 1.0
    return 1.0 / visits if schedule.power == 1.0 else exp(-schedule.power * log(visits))


@attrs.frozen
class ByVisits:
    """1 / visits^power, counting the visit in hand: of the pair for α, and of the state for ε.

    Each of two tables counts its own visits, and planning counts none. As `alpha`, power 1 gives
    the sample mean, and a power above 1/2 and up to 1 meets the Robbins-Monro conditions.
    """

    power: float = setting(checks.positive, default=1.0)


Rate: TypeAlias = float | Linear | Exponential | ByVisits


def as_rate(name: str, value: Any) -> Rate:
    """A number or a schedule that stays from 0 to 1."""
    if isinstance(value, Linear | Exponential):
        checks.number(f"the start of {name}'s schedule", value.start, 0, 1)
        checks.number(f"the end of {name}'s schedule", value.end, 0, 1)
        return value
    return value if isinstance(value, ByVisits) else checks.number(name, value, 0, 1)


def compile_rate(setting: Rate) -> Any:
    """The form that `rate` takes."""
    if isinstance(setting, float):
        return setting
    form = {Linear: _Line, Exponential: _Decay, ByVisits: _Power}[type(setting)]
    return form(*attrs.astuple(setting))


def counts_visits(form: Any) -> bool:
    """Whether a compiled schedule, or a policy that holds one, depends on visits."""
    return isinstance(form, _Power) or (isinstance(form, tuple) and any(map(counts_visits, form)))
