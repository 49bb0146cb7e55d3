"""Three decorators that let one piece of Python serve both scripts and compiled loops.

A `kernel` is plain Python when Python calls it, and is inlined when compiled code does. A
`generic` is a kernel that depends on the class of its first argument. A `compiled` function is
the door from Python into machine code. Numba is imported only when the first door is opened.
"""

from __future__ import annotations

import functools
import hashlib
import sys
import threading
import types
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
F = TypeVar("F", bound=Callable[..., Any])

_lock = threading.RLock()
# What Numba has yet to be told: (the function called, its body, the argument types that it serves).
_overloads: list[tuple[Any, Any, Callable[..., bool]]] = []


def kernel(function: F) -> F:
    """Make a function callable from compiled code, where it is inlined."""
    _overloads.append((function, function, lambda *_: True))
    return function


class GenericKernel(Protocol[P, R_co]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...

    def register(self, cls: type) -> Callable[[F], F]: ...

    def dispatch(self, cls: type) -> Callable[..., Any]: ...


def generic(default: Callable[P, R]) -> GenericKernel[P, R]:
    """Like `functools.singledispatch`, but resolved at compile time inside compiled code."""
    function: Any = functools.singledispatch(default)
    register_in_python = function.register

    def add(body: F) -> F:
        def serves(first: Any, *_: Any) -> bool:
            return function.dispatch(getattr(first, "instance_class", object)) is body

        _overloads.append((function, body, serves))
        return body

    function.register = lambda cls: lambda body: add(register_in_python(cls, body))
    add(default)
    return cast("GenericKernel[P, R]", function)


def u64(number: Any) -> int:
    """Wrap to an unsigned 64-bit integer. As an index, it spares the test for a negative one."""
    return int(number) & 0xFFFF_FFFF_FFFF_FFFF


def i64(number: Any) -> int:
    """Widen to a signed integer. Numba turns a sum of signed and unsigned ones into a float."""
    return int(number)


_overloads.append((u64, lambda number: np.uint64(number), lambda *_: True))
_overloads.append((i64, lambda number: np.int64(number), lambda *_: True))


class Compiled(Generic[P, R]):
    """A function that is compiled, or read from the disk cache, once for each kind of arguments."""

    def __init__(self, function: Callable[P, R], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, options
        self._entries: dict[Hashable, Callable[P, R]] = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.specialize(*args)(*args, **kwargs)

    def specialize(self, *examples: Any) -> Callable[P, R]:
        """The machine code for arguments like these. It checks no types, so calls are cheap."""
        kind = _kind(examples)
        if kind not in self._entries:
            with _lock:
                if kind not in self._entries:
                    self._entries[kind] = _compile(self._function, examples, self._options)
        return self._entries[kind]


def compiled(
    *, allocates: bool = False, nogil: bool = True, **options: Any
) -> Callable[[Callable[P, R]], Compiled[P, R]]:
    """Compile a function that Python calls, with positional arguments.

    Unless it `allocates` arrays, it runs without reference counts, which cost more than the rules.
    A parameter named `key` is an unsigned 64-bit integer.
    """
    return lambda function: Compiled(function, {"_nrt": allocates, "nogil": nogil, **options})


def one_signature(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a short call whose arguments always have the same types, to spare looking them up."""
    door, entry = compiled(nogil=False)(function), None

    def call(*args: Any) -> R:
        nonlocal entry
        if entry is None:
            entry = door.specialize(*args)
        return entry(*args)  # type: ignore[call-arg]

    return cast("Callable[P, R]", call)


def _kind(value: Any) -> Any:
    """All that decides a value's Numba type, and far quicker to find."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.writeable, value.flags.c_contiguous
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    return type(value)


def _compile(function: Any, examples: tuple[Any, ...], options: dict[str, Any]) -> Any:
    import numba

    if numba.config.DISABLE_JIT:
        return function
    while _overloads:
        _overload(*_overloads.pop())
    # A key's bits may not fit a signed integer, whatever this example's do.
    names = function.__code__.co_varnames
    signature = tuple(
        numba.uint64 if name == "key" else numba.typeof(example)
        for name, example in zip(names, examples, strict=False)
    )
    dispatcher = numba.njit(error_model="numpy", **options)(_renamed(function, signature))
    if _is_ours(function) and _holds_only_ours(examples):
        try:
            dispatcher.enable_caching()
            return dispatcher.compile(signature)
        except (RuntimeError, OSError):  # No folder can be written, so go without the cache.
            dispatcher = numba.njit(error_model="numpy", **options)(function)
    return dispatcher.compile(signature)


def _overload(function: Any, body: Any, serves: Callable[..., bool]) -> None:
    from numba.extending import overload

    from rlcore.jit_pipeline import KernelCompiler

    options: dict[str, Any] = {
        "forceinline": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
    }
    options["pipeline_class"] = KernelCompiler
    if not _is_ours(body):  # A user's rule may allocate, and a wrong index must not crash Python.
        options |= {"_nrt": True, "boundscheck": True}

    def select(*args: Any, **kwargs: Any) -> Any:
        return body if serves(*args) else None

    overload(function, strict=False, jit_options=options)(select)


def _renamed(function: Any, signature: tuple[Any, ...]) -> Any:
    """A copy whose name, and so whose cache file, is particular to this source and signature.

    Numba's cache misses a change to a callee in another file, and two processes that add
    different signatures to one cache file at once can be handed each other's code.
    """
    tag = hashlib.sha256(f"{_source_digest()} {signature}".encode()).hexdigest()[:24]
    copy = types.FunctionType(function.__code__, function.__globals__, function.__name__)
    copy.__qualname__ = f"{function.__qualname__}_{tag}"
    return copy


@functools.cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, sources)) + sys.version.encode()
    ).hexdigest()


def _is_ours(definition: Any) -> bool:
    return definition.__module__.partition(".")[0] == __package__


def _holds_only_ours(value: Any) -> bool:
    """The source digest cannot vouch for a user's agent, so that is never cached."""
    if not isinstance(value, tuple):
        return True
    return (type(value) is tuple or _is_ours(type(value))) and all(map(_holds_only_ours, value))
