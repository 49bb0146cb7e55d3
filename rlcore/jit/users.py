"""Tell users' code from ours, and say where it is wrong."""

from __future__ import annotations

import inspect
import linecache
import re
import textwrap
from typing import Any


class RuleError(TypeError):
    """A user's agent cannot be compiled."""


def is_ours(definition: Any) -> bool:
    return str(getattr(definition, "__module__", None)).partition(".")[0] == "rlcore"


def users_classes(value: Any) -> list[type]:
    """The users' classes in a tree of tuples, outermost first."""
    if not isinstance(value, tuple):
        return []
    own = [] if type(value) is tuple or is_ours(type(value)) else [type(value)]
    return own + [cls for part in value for cls in users_classes(part)]


def check_registration(body: Any, hook: Any, cls: type) -> None:
    """See that a function can be registered on a hook for a class."""
    if not inspect.isfunction(body):
        raise RuleError(f"{hook.__name__} takes a plain function, not a {type(body).__name__}")
    wanted = list(inspect.signature(hook).parameters)
    try:
        inspect.signature(body).bind(*wanted)
    except TypeError:
        fault = f"{body.__name__} must take ({', '.join(wanted)})"
        raise _at_line(body, None, fault) from None
    if not issubclass(cls, tuple) or cls is tuple or is_ours(cls):
        fault = f"register {body.__name__} for a NamedTuple of your own, not for {cls.__name__}"
        raise _at_line(body, None, fault)


def unregistered(hook: Any, cls: type) -> RuleError:
    decorator = f"@{hook.__name__}.register({cls.__name__})"
    return _at_class(cls, f"{cls.__name__} has no {hook.__name__} rule: mark one with {decorator}")


def bad_function(function: Any, error: Exception) -> RuleError:
    """Numba's complaint about a user's function, cut down to its line and its cause."""
    place = getattr(error, "loc", None)
    line = place.line if place and place.filename == function.__code__.co_filename else None
    return _at_line(function, line, f"cannot compile {function.__name__}: {_cause(error)}")


def bad_memory(cls: type, error: Exception) -> RuleError:
    """Numba's complaint about our own code, when it was given a user's class."""
    expected = "a NamedTuple of arrays, numbers and other such tuples, with a `table`"
    return _at_class(cls, f"cannot compile for {cls.__name__} ({expected}): {_cause(error)}")


def _cause(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    if found := re.search(r"Untyped global name '(\w+)': .*'function'", text):
        return f"the function {found[1]} must be marked @kernel"
    if found := re.search(r"Unknown attribute '(\w+)' of type (Module\(<module '[\w.]+|\w+)", text):
        return f"compiled code knows no `{found[1]}` of {found[2].split(chr(39))[-1]}"
    if found := re.search(r"No implementation of function .*\s+>>> (.*)", text):
        call = re.sub(r"(\w*Table|\w*Memory|Step)\((?:[^()]|\([^()]*\))*\)", r"\1", found[1])
        return textwrap.shorten(f"there is no {call}", 200)
    lines = [line for line in text.splitlines() if line.strip() and "mode pipeline" not in line]
    return textwrap.shorten(lines[0] if lines else type(error).__name__, 200)


def _at_line(function: Any, line: int | None, fault: str) -> RuleError:
    path, line = function.__code__.co_filename, line or function.__code__.co_firstlineno
    return RuleError(f"{path}, line {line}: {fault}\n    {linecache.getline(path, line).strip()}")


def _at_class(cls: type, fault: str) -> RuleError:
    try:
        return RuleError(f"{inspect.getfile(cls)}, line {inspect.getsourcelines(cls)[1]}: {fault}")
    except (OSError, TypeError):  # A class from a notebook or a prompt has no source.
        return RuleError(fault)
