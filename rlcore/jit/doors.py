"""Compile the functions that Python calls, and keep their machine code."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import threading
import types
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

from rlcore.jit.kernels import users_changes
from rlcore.jit.users import RuleError, bad_memory, is_ours, users_classes

P = ParamSpec("P")
R = TypeVar("R")

_lock = threading.RLock()
# Read now, not at the first compile: by then an upgrade may have replaced the code that is loaded.
_SOURCE_DIGEST = hashlib.sha256(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))
).hexdigest()


class Compiled(Generic[P, R]):
    """A function that is compiled, or read from the disk cache, once for each kind of arguments."""

    def __init__(self, function: Callable[P, R], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, options
        self._entries: dict[Hashable, Callable[P, R]] = {}
        self._checked: set[Hashable] = set()  # The kinds whose machine code holds a user's.
        self._changes = 0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.specialize(*args)(*args, **kwargs)

    def specialize(self, *examples: Any) -> Callable[P, R]:
        """The machine code for arguments like these. It checks no types, so calls are cheap."""
        kind = _kind(examples)
        if self._changes == len(users_changes) and (entry := self._entries.get(kind)):
            return entry
        with _lock:
            self._forget_what_users_changed()
            if kind not in self._entries:
                checked = not is_ours(self._function) or bool(users_classes(examples))
                self._entries[kind] = _compile(self._function, examples, self._options, checked)
                if checked:
                    self._checked.add(kind)
            return self._entries[kind]

    def _forget_what_users_changed(self) -> None:
        """A notebook's cell may have redefined any rule, or any helper that a rule calls."""
        if self._changes < len(users_changes):
            self._entries = {k: v for k, v in self._entries.items() if k not in self._checked}
            self._changes = len(users_changes)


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


def _compile(
    function: Any, examples: tuple[Any, ...], options: dict[str, Any], checked: bool
) -> Any:
    import numba

    if numba.config.DISABLE_JIT:
        return function
    from rlcore.jit.overloads import tell_numba

    tell_numba(checked)
    njit = functools.partial(numba.njit, error_model="numpy", **options)
    if checked:
        return _compile_checked(functools.partial(njit, boundscheck=True), function, examples)
    signature = _signature(function, examples)
    dispatcher = njit()(_renamed(function, signature))
    try:
        dispatcher.enable_caching()
        return dispatcher.compile(signature)
    except (RuntimeError, OSError):  # No folder can be written, so go without the cache.
        return njit()(function).compile(signature)


def _compile_checked(njit: Any, function: Any, examples: tuple[Any, ...]) -> Any:
    """The source digest cannot vouch for a user's code, so this is never cached on disk."""
    from numba.core.errors import NumbaError

    # Reference counts make a rule several times slower, so only one that allocates gets them.
    with contextlib.suppress(RuleError, NumbaError, ValueError):
        return njit()(function).compile(_signature(function, examples))
    try:
        return njit(_nrt=True)(function).compile(_signature(function, examples))
    except RuleError as error:
        raise error.with_traceback(None) from None  # Numba's hundred frames say nothing.
    except (NumbaError, ValueError) as error:
        for cls in users_classes(examples)[:1]:
            raise bad_memory(cls, error) from None
        raise


def _signature(function: Any, examples: tuple[Any, ...]) -> tuple[Any, ...]:
    import numba

    # A key's bits may not fit a signed integer, whatever this example's do.
    return tuple(
        numba.uint64 if name == "key" else numba.typeof(example)
        for name, example in zip(function.__code__.co_varnames, examples, strict=False)
    )


def _renamed(function: Any, signature: tuple[Any, ...]) -> Any:
    """A copy whose name, and so whose cache file, is particular to this source and signature.

    Numba's cache misses a change to a callee in another file, and two processes that add
    different signatures to one cache file at once can be handed each other's code.
    """
    tag = hashlib.sha256(f"{_SOURCE_DIGEST} {signature}".encode()).hexdigest()[:24]
    copy = types.FunctionType(function.__code__, function.__globals__, function.__name__)
    copy.__qualname__ = f"{function.__qualname__}_{tag}"
    return copy
