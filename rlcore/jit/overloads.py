"""Tell Numba of the kernels.

Each has two versions, and a call gets the one that is like its caller. The fast one trusts its
indices. The checked one raises IndexError, and is for anything with a user's code
in it, which can hand our kernels a wrong index or leave one in a memory.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
from numba import types
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.extending import overload

from rlcore.jit.kernels import Definition, definitions, users_changes
from rlcore.jit.pipeline import KernelCompiler
from rlcore.jit.users import unregistered

_OPTIONS = {
    "forceinline": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}
# How many fast definitions Numba knows of, how many checked ones, and how many changes by users.
_told: Counter[str] = Counter()


def tell_numba(checked: bool) -> None:
    """Bring Numba up to date with the fast versions, or with the checked ones."""
    if checked and _told["changes"] < len(users_changes):
        _forget_checked_code()
        _told["changes"] = len(users_changes)
    version = "checked" if checked else "fast"
    for definition in definitions[_told[version] :]:
        _overload(definition, checked)
        _told[version] += 1


def _forget_checked_code() -> None:
    """Numba keeps each kernel's machine code, with whatever it called at the time inlined."""
    context = cpu_target.typing_context
    context.refresh()
    for definition in definitions[: _told["checked"]]:
        for template in context.resolve_value_type(definition.function).templates:
            if template._jit_options.get("boundscheck"):
                template._impl_cache.clear()


def _overload(definition: Definition, checked: bool) -> None:
    def select(*args: Any, **kwargs: Any) -> Any:
        if bool(ConfigStack().top().boundscheck) != checked:
            return None
        return definition.body or _registered(definition.function, _python_class(args[0]))

    options = _OPTIONS | {"boundscheck": True} if checked else _OPTIONS
    overload(definition.function, strict=False, jit_options=options)(select)


def _registered(function: Any, cls: type) -> Any:
    body = function.dispatch(cls)
    if body is function.refuse:
        raise unregistered(function, cls)
    return body


def _python_class(numba_type: Any) -> type:
    """An empty tuple counts as a mere object, so that a recursion over a tuple's items ends."""
    if isinstance(numba_type, types.BaseAnonymousTuple):
        return tuple if len(numba_type) else object
    if isinstance(numba_type, types.Array):
        return np.ndarray
    return getattr(numba_type, "instance_class", object)
