"""The text of a flag, as a value. The library checks its range."""

from __future__ import annotations

from argparse import ArgumentTypeError
from typing import Any, get_args

import attrs

from rlcore import policies
from rlcore.mdp.cells import Cell
from rlcore.schedules import Rate

POLICIES: dict[str, Any] = {
    name.lower(): cls
    for name, cls in vars(policies).items()
    if attrs.has(cls) and issubclass(cls, policies.Policy)
}
SCHEDULES: dict[str, Any] = {cls.__name__.lower(): cls for cls in get_args(Rate) if attrs.has(cls)}


def number(text: str) -> int | float:
    """An int where it is whole, so that it can be a count.

    >>> number("1e6"), number("-1/4"), number("0.5")
    (1000000, -0.25, 0.5)
    """
    top, slash, bottom = text.partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise ArgumentTypeError(f"{text!r} is not a number such as 0.5, 2/3 or 1e6") from None
    if text.isdecimal():  # A seed has more bits than a float.
        return int(text)
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value


def count(text: str, least: int = 0) -> int:
    value = number(text)
    if not isinstance(value, int) or value < least:
        raise ArgumentTypeError(f"{text!r} is not a whole number, {least} or more")
    return value


def positive_count(text: str) -> int:
    return count(text, 1)


def cell(text: str) -> Cell:
    """
    >>> cell("20,2"), cell("(20, 2)")
    ((20, 2), (20, 2))
    """
    try:
        row, column = map(int, text.strip("()[] ").split(","))
    except ValueError:
        raise ValueError(f"{text!r} is not a cell: write ROW,COLUMN, counted from 0") from None
    return row, column


def plain_name(text: str) -> str:
    """So that Dyna-Q and dynaq are one name."""
    return text.strip().lower().replace("-", "").replace("_", "")


def setting(text: str) -> Any:
    """A number, true or false, or a schedule.

    >>> setting("linear:1,0.1,1e4")
    Linear(start=1.0, end=0.1, steps=10000)
    """
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    return _form(text, SCHEDULES, "a number or a schedule") if text[:1].isalpha() else number(text)


def policy(text: str) -> Any:
    """
    >>> policy("softmax:2")
    Softmax(temperature=2.0)
    """
    return _form(text, POLICIES, "a policy")


def _form(text: str, forms: dict[str, Any], kind: str) -> Any:
    """An instance of one of these classes, from NAME:ARGUMENT,ARGUMENT."""
    head, _, tail = text.partition(":")
    if (name := plain_name(head)) not in forms:
        raise ArgumentTypeError(f"{text!r} is not {kind}: {usage(forms)}")
    fields, values = attrs.fields(forms[name]), [number(x) for x in tail.split(",") if tail]
    if not sum(field.default is attrs.NOTHING for field in fields) <= len(values) <= len(fields):
        raise ArgumentTypeError(f"write {usage({name: forms[name]})}, not {text!r}")
    try:
        return forms[name](*values)
    except (TypeError, ValueError) as error:
        raise ArgumentTypeError(str(error)) from None


def spelling(value: Any) -> str:
    """The text of a flag that gives this value."""
    if attrs.has(type(value)):
        arguments = map(spelling, attrs.astuple(value, recurse=False))
        return _joined(type(value).__name__.lower(), arguments)
    return str(value).lower().removesuffix(".0")


def usage(forms: dict[str, Any]) -> str:
    return ", ".join(
        _joined(name, map(str.upper, attrs.fields_dict(cls))) for name, cls in forms.items()
    )


def _joined(name: str, arguments: Any) -> str:
    return f"{name}:{','.join(arguments)}".rstrip(":")
