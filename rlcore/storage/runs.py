"""Save a run, load it, and train it again."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from rlcore import checks
from rlcore.agents.base import as_agent
from rlcore.agents.state.restoring import restorable, restore
from rlcore.arrays import Array
from rlcore.mdp import Problem, as_problem
from rlcore.problems.text import PathLike
from rlcore.random import Key
from rlcore.storage.archive import read_archive, write_archive
from rlcore.storage.atomic import replacing
from rlcore.storage.position import decode_position, encode_position
from rlcore.storage.problems import check_same, decode_problem, encode_problem
from rlcore.storage.settings import Classes, UnknownClass, decode, encode, known_classes
from rlcore.text import printable
from rlcore.training import Run, train
from rlcore.training.runner import check_start

_MEMORY = "memory."
_LONGEST_CAUSE = 400  # Characters. A cause may quote the file.


def save_run(run: Run, path: PathLike) -> None:
    """Write a run to exactly this path, as one .npz. If that fails, an old file stays whole."""
    memory = restorable(_as_run(run).state)
    arrays = {_MEMORY + name: array for name, array in memory.items()}
    settings = {
        "agent": encode(run.agent, "agent", arrays),
        "key": f"{run.key.bits:016x}",  # Many readers of JSON would round a 64-bit number.
        "max_episode_steps": run.max_episode_steps,
        "position": encode_position(run, arrays),
        "problem": encode_problem(run.problem, arrays),
    }
    with replacing(path) as file:
        write_archive(file, settings, arrays)


def load_run(path: PathLike, *, agents: Iterable[type] = (), problem: Problem | None = None) -> Run:
    """The run that `save_run` wrote, ready to be advanced. No code in the file is ever run.

    `agents` lists your own classes that the run uses. With `problem`, a run on any other is
    refused. A fault in the file is a ValueError of one line, with the file's name and the cause.
    """
    classes, name = known_classes(agents), os.fsdecode(path)
    wanted = None if problem is None else as_problem(problem)
    with open(path, "rb") as file:
        try:
            run = _decode(*read_archive(file), classes)
            if wanted is not None:
                check_same(run.problem, wanted)
        except ValueError as error:
            raise ValueError(printable(f"{name}: {str(error)[:_LONGEST_CAUSE]}")) from None
    return run


def reproduce(run: Run, *, progress: bool = False) -> Run:
    """Train again from nothing but a run's settings, for as many steps. The two should be equal."""
    return train(
        _as_run(run).agent,
        run.problem,
        run.key,
        steps=run.steps,
        max_episode_steps=run.max_episode_steps,
        progress=progress,
    )


def _as_run(value: Any) -> Run:
    if not isinstance(value, Run):
        raise TypeError(f"expected a Run from rl.train, not {checks.describe(value)}")
    return value


def _decode(settings: Mapping[str, Any], arrays: Mapping[str, Array], classes: Classes) -> Run:
    try:
        return _assemble(settings, arrays, classes)
    except UnknownClass:
        raise
    except KeyError as error:
        raise ValueError(f"not a valid run: {error} is missing") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError, RecursionError) as e:
        raise ValueError(f"not a valid run: {e}") from None


def _assemble(settings: Mapping[str, Any], arrays: Mapping[str, Array], classes: Classes) -> Run:
    agent = as_agent(decode(settings["agent"], arrays, classes))
    problem = decode_problem(settings["problem"], arrays)
    check_start(problem)
    longest = checks.optional_integer("max_episode_steps", settings["max_episode_steps"], 1)
    at, log = decode_position(settings["position"], arrays, problem.spec, longest)
    memory = {n.removeprefix(_MEMORY): a for n, a in arrays.items() if n.startswith(_MEMORY)}
    state = restore(agent, problem.spec, memory)
    if state.steps != at.steps:
        raise ValueError(f"the agent has taken {state.steps:,} steps, but the run {at.steps:,}")
    return Run(state, Key(int(settings["key"], 16)), at, log, problem, longest)
