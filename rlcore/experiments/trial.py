"""One agent with one seed, taken forward a turn at a time by whichever worker is free.

A turn is short, so progress shows, a comparison can be stopped, and a lost worker costs little,
all through the one thing that every executor can do: run a function and return its result.
"""

from __future__ import annotations

import time
from typing import Any

import attrs

from rlcore.agents import Agent
from rlcore.experiments.plan import Measure, Plan
from rlcore.experiments.shipping import Arena, Parcel
from rlcore.mdp import Problem
from rlcore.random import key
from rlcore.training import Result, Run, advance, train

TURN_SECONDS = 0.5
SECONDS_PER_PAIR = 2e-6  # A larger table takes longer to hand over, so its turns are longer.


@attrs.frozen(eq=False)
class Trial:
    """It holds no problem, so that none is sent back from a worker or kept for each run."""

    name: str
    agent: Agent
    seed: int
    plan: Plan
    result: Result | None = None
    measured: tuple[Any, ...] = ()

    @property
    def is_over(self) -> bool:
        return self.result is not None and self.plan.is_over(self.result.position)

    @property
    def progress(self) -> int:
        """In the budget's unit. A trial that the other budget has ended counts in full."""
        if self.result is None:
            return 0
        return self.plan.total if self.is_over else self.plan.reached(self.result.position)

    def run_on(self, problem: Problem) -> Run:
        longest, so_far = self.plan.max_episode_steps, self.result
        if so_far is None:
            return train(self.agent, problem, key(self.seed), steps=0, max_episode_steps=longest)
        return Run(so_far.state, so_far.key, so_far.position, so_far.log, problem, longest)


def take_turn(parcel: Parcel, arena: Arena, measure: Measure | None) -> Parcel:
    """The trial, further on. Where a turn ends has no bearing on the run."""
    trial: Trial = parcel.open()
    plan, run, measured = trial.plan, trial.run_on(arena.problem), list(trial.measured)
    deadline = time.monotonic() + TURN_SECONDS + SECONDS_PER_PAIR * arena.problem.spec.legal.size

    def must_stop(_: object = None) -> bool:
        return arena.closed.is_set() or time.monotonic() > deadline

    while not plan.is_over(run.position):
        mark = plan.total if measure is None else plan.next_mark(run.position)
        run = advance(run, **plan.budget_to(mark, run.position), watch=must_stop)
        if measure is not None and plan.reached(run.position) == mark:
            measured.append(measure(run))
        if must_stop():
            break
    result = Result(run.state, run.key, run.position, run.log)
    return Parcel(attrs.evolve(trial, result=result, measured=tuple(measured)))
