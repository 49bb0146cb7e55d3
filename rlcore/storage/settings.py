"""Any agent's settings as JSON, and back. A file can only choose among classes that it is given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, get_args

import attrs
import numpy as np

from rlcore import checks, policies
from rlcore.agents import AGENTS
from rlcore.arrays import Array
from rlcore.schedules import Rate

Classes = Mapping[str, type]


class UnknownClass(ValueError):
    """The file may be sound, but it names a class that is not at hand."""


def known_classes(users: Iterable[type]) -> Classes:
    """Our classes and the caller's, by the names that they have in a file."""
    if not isinstance(users, Iterable):
        raise TypeError(f"agents must be a list of classes, not {checks.describe(users)}")
    classes = {_name(cls): cls for cls in _ours()}
    for cls in users:
        if not (isinstance(cls, type) and attrs.has(cls)):
            raise TypeError(f"agents must hold attrs classes, not {checks.describe(cls)}")
        if classes.setdefault(_name(cls), cls) is not cls:
            raise ValueError(f"agents holds two classes called {cls.__name__}")
    return classes


def _ours() -> list[type]:
    candidates = *AGENTS.values(), *vars(policies).values(), *get_args(Rate)
    return [cls for cls in candidates if isinstance(cls, type) and attrs.has(cls)]


def _name(cls: type) -> str:
    """A user's own QLearning must never load as ours."""
    return f"rlcore.{cls.__name__}" if cls.__module__.startswith("rlcore.") else cls.__name__


def encode(value: Any, path: str, arrays: dict[str, Array]) -> Any:
    """The value as JSON data. Each array in it is added to `arrays`, under its path."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, np.number | np.bool_):
        return encode(value.item(), path, arrays)
    if type(value) is tuple:
        return [encode(item, f"{path}.{i}", arrays) for i, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if attrs.has(type(value)):
        given = {f.alias: getattr(value, f.name) for f in attrs.fields(type(value)) if f.init}
        settings = {name: encode(item, f"{path}.{name}", arrays) for name, item in given.items()}
        return {"class": _name(type(value)), "settings": settings}
    raise TypeError(
        f"{path} is {checks.describe(value)}, which cannot be saved: a setting must be None, a "
        "number, a string, an array, an attrs instance or a tuple of these"
    )


def decode(data: Any, arrays: Mapping[str, Array], classes: Classes) -> Any:
    """The inverse of `encode`. Each class checks its own settings."""
    if isinstance(data, list):
        return tuple([decode(item, arrays, classes) for item in data])
    if not isinstance(data, dict):
        return data
    if "array" in data:
        return arrays[data["array"]]
    settings = {name: decode(item, arrays, classes) for name, item in data["settings"].items()}
    return _find(data["class"], classes)(**settings)


def _find(name: str, classes: Classes) -> type:
    if name in classes:
        return classes[name]
    if name.startswith("rlcore."):
        raise UnknownClass(f"the run uses {name}, which is newer than this release: upgrade rlcore")
    raise UnknownClass(
        f"the run uses {name}, which is not part of rlcore: pass that class, as in "
        f"rl.load_run(path, agents=[{name}])"
    )
