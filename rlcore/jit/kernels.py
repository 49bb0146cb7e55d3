"""Mark functions for the compiler, without importing it."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar, cast

import numpy as np

from rlcore.jit.users import check_registration, is_ours, unregistered

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
F = TypeVar("F", bound=Callable[..., Any])


class Definition(NamedTuple):
    function: Any  # What compiled code calls.
    body: Any  # What is compiled for that call. None, for a generic, is whatever it dispatches to.


definitions: list[Definition] = []
#: Each function that a user has marked or registered. Any of them may replace an earlier one.
users_changes: list[Any] = []


def kernel(function: F) -> F:
    """Make a function callable from compiled code, where it is inlined."""
    if not inspect.isfunction(function):
        raise TypeError(f"@kernel goes on a plain function, not on a {type(function).__name__}")
    definitions.append(Definition(function, function))
    if not is_ours(function):
        users_changes.append(function)
    return function


class GenericKernel(Protocol[P, R_co]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...

    def register(self, cls: type) -> Callable[[F], F]: ...

    def dispatch(self, cls: type) -> Callable[..., Any]: ...


def generic(default: Callable[P, R]) -> GenericKernel[P, R]:
    """Like `functools.singledispatch`, but resolved at compile time inside compiled code.

    If the default only raises NotImplementedError, every class must register a body.
    """
    function: Any = functools.singledispatch(default)
    register_in_python = function.register

    def register(cls: type, body: F) -> F:
        if not (is_ours(body) and (is_ours(cls) or cls in (tuple, np.ndarray))):
            check_registration(body, default, cls)
            users_changes.append(body)
        return register_in_python(cls, body)

    def refuse(first: Any, *_: Any) -> None:
        raise unregistered(function, type(first))

    def decorator(cls: type) -> Callable[[F], F]:
        if not isinstance(cls, type):
            raise TypeError(f"name the class, as in @{default.__name__}.register(YourMemory)")
        return functools.partial(register, cls)

    function.register, function.refuse = decorator, refuse
    if default.__code__.co_names == ("NotImplementedError",):
        register_in_python(object, refuse)
    definitions.append(Definition(function, None))
    return cast("GenericKernel[P, R]", function)


def u64(number: Any) -> int:
    """Wrap to an unsigned 64-bit integer. As an index, it spares the test for a negative one."""
    return int(number) & 0xFFFF_FFFF_FFFF_FFFF


def i64(number: Any) -> int:
    """Widen to a signed integer. Numba turns a sum of signed and unsigned ones into a float."""
    return int(number)


definitions.append(Definition(u64, lambda number: np.uint64(number)))
definitions.append(Definition(i64, lambda number: np.int64(number)))
