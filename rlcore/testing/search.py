"""Try a function on many inputs. If it fails, find a small failure and what explains it."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import attrs
import numpy as np

from rlcore import checks
from rlcore.arrays import Floats
from rlcore.testing.examples import Example, show
from rlcore.testing.mismatch import Mismatch, report

E = TypeVar("E", bound=Example)

MOST_SHRINKS = 500  # A count and not a time, so that every machine finds the same example.


class Trial(NamedTuple, Generic[E]):
    """One call. If it gave no usable `answer`, `fault` says why."""

    example: E
    answer: Floats | None
    fault: str = ""
    error: Exception | None = None


class Mistake(NamedTuple, Generic[E]):
    """`gives(example, answer)` says whether a function with this mistake could give that answer.

    It raises an IndexError where such a function would have none.
    """

    words: str
    gives: Callable[[E, Floats], bool]


@attrs.frozen
class Reference(Generic[E]):
    """What a function is held to."""

    name: str
    accepts: Callable[[E, Floats], bool]
    arithmetic: Callable[[E], str]
    mistakes: Callable[[list[E]], Iterable[Mistake[E]]]  # Given the inputs that failed.


@np.errstate(all="ignore")  # The verdict must not depend on whether warnings are errors.
def check(fn: Callable[..., Any], reference: Reference[E], examples: Sequence[E]) -> None:
    """Raise a Mismatch unless the reference accepts the function's answer to every example."""
    __tracebackhide__ = True
    if not callable(fn):
        raise TypeError(f"expected a function to check, not {checks.describe(fn)}")
    passed: list[Trial[E]] = []
    failed: list[Trial[E]] = []

    def fails(example: E) -> bool:
        trial = _call(fn, example)
        wrong = trial.answer is None or not reference.accepts(example, trial.answer)
        (failed if wrong else passed).append(trial)
        return wrong

    count = sum(map(fails, examples))
    if not count:
        return
    first = min((trial.example for trial in failed), key=lambda example: example.size)
    example = _shrunk(first, fails)
    smallest = next(trial for trial in failed if trial.example is example)
    diagnosis = _diagnosis(reference.mistakes([t.example for t in failed]), failed + passed)
    name = getattr(fn, "__name__", type(fn).__name__)
    title = f"{name} disagrees with {reference.name} on {count:,} of {len(examples):,} inputs."
    text = _report(title, smallest, reference.arithmetic(example), diagnosis)
    raise Mismatch(text, example, diagnosis) from smallest.error


def _call(fn: Callable[..., Any], example: E) -> Trial[E]:
    try:
        result = fn(*example)
    except Exception as error:
        return Trial(example, None, f"it raised {type(error).__name__}: {error}", error)
    if result is None:
        return Trial(example, None, "it returned nothing (None): is a return statement missing?")
    try:
        answer = checks.floats("the result", result)
    except (TypeError, ValueError):
        return Trial(example, None, f"{checks.describe(result)}, which is not an array of numbers")
    if answer.shape != example.answer_shape:
        shapes = f"has shape {answer.shape} and not {example.answer_shape}"
        return Trial(example, None, f"{checks.describe(result)}, which {shapes}")
    if not np.isfinite(answer).all():
        kind = "NaN" if np.isnan(answer).any() else "an infinity"
        return Trial(example, None, f"{show(answer)}, which holds {kind}")
    return Trial(example, answer)


def _shrunk(example: E, fails: Callable[[E], bool]) -> E:
    """Take simpler steps for as long as one of them still fails."""
    tried, steps = {example}, example.simpler()
    while len(tried) <= MOST_SHRINKS and (step := next(steps, None)) is not None:
        if step not in tried:
            tried.add(step)
            if fails(step):
                example, steps = step, step.simpler()
    return example


def _diagnosis(mistakes: Iterable[Mistake[E]], trials: list[Trial[E]]) -> str | None:
    """A mistake must account for the right answers as well as the wrong ones."""
    fitting = [m.words for m in mistakes if all(_explains(m, trial) for trial in trials)]
    return " ".join(dict.fromkeys(fitting)) or None


def _explains(mistake: Mistake[E], trial: Trial[E]) -> bool:
    no_answer = np.full(trial.example.answer_shape, np.nan)
    try:
        return mistake.gives(trial.example, no_answer if trial.answer is None else trial.answer)
    except IndexError:
        return trial.error is not None


def _report(title: str, trial: Trial[E], arithmetic: str, diagnosis: str | None) -> str:
    sections = {
        "Smallest failing input": str(trial.example),
        "Expected": arithmetic,
        "Came back": trial.fault or show(trial.answer),
        "Diagnosis": textwrap.fill(diagnosis or "No known mistake explains every result.", 76),
    }
    return report(title, sections)
