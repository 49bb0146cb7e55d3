"""Hold any agent to the laws."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import attrs

from rlcore import checks
from rlcore.agents.base import Agent, as_agent
from rlcore.agents.state import init
from rlcore.mdp import Problem, as_problem
from rlcore.random import key
from rlcore.testing import laws
from rlcore.testing.history import AgentExample, hand_loop
from rlcore.testing.mismatch import Mismatch, report
from rlcore.testing.worlds import tangle
from rlcore.training.runner import check_start

MAX_KEPT = 2**23

_ON_ANY_TABLE = (
    laws.purity,
    laws.masks,
    laws.endings,
    laws.parts_of_update,
    laws.one_run,
    laws.written_once,
)
_ON_OTHER_SIZES = laws.constant_cost, laws.growing


def check_agent(agent: Agent, problem: Problem | None = None, *, steps: int = 300) -> None:
    """Raise a `Mismatch` unless an agent keeps the laws, as far as they can be checked untimed.

    It takes `steps` on each of three small problems, or on the one given. An agent whose
    `initial_q` is an array needs its problem, and is not tried on tables of other sizes.
    The error's `example` is a short run that breaks a law, and its `diagnosis` states that law.
    """
    __tracebackhide__ = True
    agent, steps = as_agent(agent), checks.integer("steps", steps, 1)
    resizable = isinstance(agent.base_learner.initial_q, float)
    chosen = _ON_ANY_TABLE + (_ON_OTHER_SIZES if resizable else ())
    for world in _problems() if problem is None else [as_problem(problem)]:
        check_start(world)
        if steps * world.spec.legal.size > MAX_KEPT:
            raise ValueError(
                f"every step's table is kept, and {steps:,} steps on {world.spec.legal.size:,} "
                f"pairs are past the limit of {MAX_KEPT:,} values: use fewer or a smaller problem"
            )
        init(agent, world, key(0))  # Settings that do not fit the problem break no law.
        example = AgentExample(agent, world, key(0), steps, max_episode_steps=7)
        if mismatch := _mismatch(example, chosen):
            raise _shortened(mismatch, chosen)


@functools.cache
def _problems() -> list[Problem]:
    """The last has enough states to make a growing table move to a larger one."""
    return [tangle(deterministic=True), *(tangle(n, deterministic=False) for n in (6, 200))]


def _shortened(mismatch: Mismatch, chosen: Sequence[laws.Law]) -> Mismatch:
    """Bisect on the number of steps."""
    passing = 0
    while (failing := mismatch.example.steps) > passing + 1:
        middle = (passing + failing) // 2
        if shorter := _mismatch(attrs.evolve(mismatch.example, steps=middle), chosen):
            mismatch = shorter
        else:
            passing = middle
    return mismatch


def _mismatch(example: AgentExample, chosen: Sequence[laws.Law]) -> Mismatch | None:
    law = None
    try:
        history = hand_loop(example)
        for law in chosen:
            for fault in law(example, history):
                return _report(example, law, fault)
    except Exception as error:
        mismatch = _report(example, law, f"it raised {type(error).__name__}: {error}")
        mismatch.__cause__ = error
        return mismatch
    return None


def _report(example: AgentExample, law: laws.Law | None, fault: str) -> Mismatch:
    broken = law.__doc__ if law else None
    sections = {
        "Shortest failing run": "\n".join(
            f"{name} = {value!r}" for name, value in attrs.asdict(example, recurse=False).items()
        ),
        "Expected": broken or "The hand loop runs.",
        "Found": fault,
    }
    return Mismatch(
        report(f"{type(example.agent).__name__} breaks a law.", sections), example, broken
    )
