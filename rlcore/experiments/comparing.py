"""Train many agents with many seeds."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from rlcore import checks
from rlcore.agents.base import Agent
from rlcore.cores import available_cores
from rlcore.experiments.comparison import Comparison
from rlcore.experiments.dispatch import finish
from rlcore.experiments.plan import Measure, Plan
from rlcore.experiments.shipping import Arena
from rlcore.experiments.trial import Trial
from rlcore.mdp import Problem, as_problem
from rlcore.training.runner import check_start

MAX_RUNS = 10**6


def compare(
    agents: Mapping[str, Agent],
    problem: Problem,
    *,
    seeds: Iterable[int],
    episodes: int | None = None,
    steps: int | None = None,
    max_episode_steps: int | None = None,
    every: int | None = None,
    measure: Measure | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Comparison:
    """Train each of the named agents once for each seed, by default on threads on all cores.

    `result.runs[name][i]` equals `train(agents[name], problem, key(seeds[i]), ...)`, whatever the
    executor. `measure(run)` is recorded `every` so many episodes, or steps if there is no budget
    of episodes, and at the end. With no measure, the curves are of steps per episode.

    >>> import rlcore as rl
    >>> agents = {"Q": rl.QLearning(), "Dyna-Q": rl.DynaQ(rl.QLearning())}
    >>> compare(agents, rl.parse_maze("S  F"), seeds=range(3), episodes=10)
    Comparison(2 agents, 3 seeds, 10 episodes, steps per episode)
    """
    _check_agents(agents)
    seeds = _seeds(seeds, MAX_RUNS // len(agents))
    plan = Plan(episodes=episodes, steps=steps, max_episode_steps=max_episode_steps, every=every)
    check_start(as_problem(problem))
    if measure is not None and not callable(measure):
        raise TypeError(f"measure must be a function of a run, not {checks.describe(measure)}")
    trials = [Trial(name, agent, seed, plan) for name, agent in agents.items() for seed in seeds]
    with _bar(plan, len(trials), progress) as report, _workers(executor) as workers:
        trials = finish(trials, Arena(problem), measure, workers, report)
    runs = tuple(trial.run_on(problem) for trial in trials)
    measured = None if measure is None else tuple(trial.measured for trial in trials)
    return Comparison(tuple(agents), seeds, _label(measure), plan, runs, measured)


def _check_agents(agents: Any) -> None:
    example = '{"Q": rl.QLearning()}'
    if not isinstance(agents, Mapping):
        raise TypeError(f"agents must be a mapping like {example}, not {checks.describe(agents)}")
    if not agents:
        raise ValueError(f"there are no agents to compare: pass a mapping like {example}")
    for name, agent in agents.items():
        if not isinstance(name, str):
            raise TypeError(f"an agent's name must be a string, not {checks.describe(name)}")
        if not isinstance(agent, Agent):
            raise TypeError(f"{name!r} must name an agent, not {checks.describe(agent)}")


def _seeds(given: Any, most: int) -> tuple[int, ...]:
    if not isinstance(given, Iterable):
        raise TypeError(f"seeds must be a list such as range(30), not {checks.describe(given)}")
    first = zip(range(most + 1), given, strict=False)
    seeds = tuple(checks.integer("a seed", seed, 0, 2**64 - 1) for _, seed in first)
    if not seeds:
        raise ValueError("there are no seeds: pass some, such as range(30)")
    if len(seeds) > most:
        raise ValueError(f"these agents and seeds are past the limit of {MAX_RUNS:,} runs")
    seed, count = Counter(seeds).most_common(1)[0]
    if count > 1:
        raise ValueError(f"seed {seed} is repeated, which would make the intervals too narrow")
    return seeds


def _workers(executor: Any) -> contextlib.AbstractContextManager[Executor]:
    if executor is None:
        return ThreadPoolExecutor(available_cores(), "rlcore")
    if not isinstance(executor, Executor):
        hint = ": pass client.get_executor()" if hasattr(executor, "get_executor") else ""
        kind = checks.describe(executor)
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {kind}{hint}")
    return contextlib.nullcontext(executor)


@contextlib.contextmanager
def _bar(plan: Plan, runs: int, shown: bool) -> Iterator[Callable[[int], object]]:
    if not checks.flag("progress", shown):
        yield lambda gain: None
        return
    from tqdm import tqdm

    total = runs * plan.total
    with tqdm(desc=f"{runs} runs", total=total, unit=plan.unit, unit_scale=True, miniters=0) as bar:
        yield bar.update


def _label(measure: Measure | None) -> str:
    if measure is None:
        return "steps per episode"
    name = str(getattr(measure, "label", None) or getattr(measure, "__name__", "<lambda>"))
    return "measure" if name == "<lambda>" else name
