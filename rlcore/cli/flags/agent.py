"""An agent from flags, which are the attrs fields of the catalog's agents and of the policies."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from rlcore.agents import AGENTS, Agent, OneStepLearner
from rlcore.cli.flags import values
from rlcore.cli.flags.parser import Parser, flag, given, refuse
from rlcore.problems import Maze

ALGORITHMS: dict[str, Any] = {
    vars(cls).get("command") or name.lower(): cls for name, cls in AGENTS.items()
}
DEFAULT_ALGORITHM, DEFAULT_LEARNER = "dynaq", "doubleq"
#: Where the lecture's settings differ from the library's.
LECTURE = {"alpha": 0.3, "initial_q": -30, "initial_noise": 0.5}

_LEARNERS = [name for name, cls in ALGORITHMS.items() if issubclass(cls, OneStepLearner)]
_POLICY_OF = {name: cls for cls in values.POLICIES.values() for name in attrs.fields_dict(cls)}
_FIELDS = {field.name: field for cls in ALGORITHMS.values() for field in attrs.fields(cls)}
SETTINGS = *_FIELDS, *_POLICY_OF
BEHAVIOR_FLAGS = {"behavior", *_POLICY_OF}


def algorithm(text: str) -> str:
    """The name in `ALGORITHMS`, from that or from the name of the class."""
    for name, cls in ALGORITHMS.items():
        if values.plain_name(text) in (values.plain_name(name), cls.__name__.lower()):
            return name
    raise argparse.ArgumentTypeError(f"no algorithm {text!r}: choose from {', '.join(ALGORITHMS)}")


def add_agent_flags(parser: Parser, **algorithm_options: Any) -> None:
    group = parser.add_argument_group(
        "agent",
        f"A step size or epsilon may be a schedule: {values.usage(values.SCHEDULES)}. "
        f"A policy is one of {values.usage(values.POLICIES)}.",
    )
    choices = f"{', '.join(ALGORITHMS)} (default: {DEFAULT_ALGORITHM})"
    options: dict[str, Any] = {"type": algorithm, "metavar": "NAME", "help": choices}
    group.add_argument("--algorithm", **options | algorithm_options)
    for name in SETTINGS:
        read, metavar = _reader(name)
        group.add_argument(flag(name), type=read, metavar=metavar, help=_help(name))


def _reader(name: str) -> tuple[Callable[[str], Any], str]:
    if name == "learner":
        return algorithm, "NAME"
    if name == "behavior":
        return _policy_or_class, "POLICY"
    if name in _FIELDS and "Policy" in str(_FIELDS[name].type):
        return values.policy, "POLICY"
    return values.setting, "X"


def _policy_or_class(text: str) -> Any:
    """A behavior that is only named leaves its settings to their own flags."""
    policy = values.policy(text)
    return policy if ":" in text else type(policy)


def _help(name: str) -> str:
    if name in _POLICY_OF:
        policy = _POLICY_OF[name]
        return f"of the behavior {policy.__name__.lower()} (default: {getattr(policy(), name):g})"
    owners = {a: f for a, cls in ALGORITHMS.items() if (f := attrs.fields_dict(cls).get(name))}
    whose = "every learner" if owners.keys() >= set(_LEARNERS) else ", ".join(owners)
    if name == "learner":
        return f"of {whose}: one of {', '.join(_LEARNERS)} (default: {DEFAULT_LEARNER})"
    default = next(iter(owners.values())).default
    if default is None:
        return f"of {whose}"
    lecture = f"; on a W/S/F maze, {LECTURE[name]}" if name in LECTURE else ""
    return f"of {whose} (default: {values.spelling(default)}{lecture})"


def agent_from(args: argparse.Namespace, problem: Any) -> Agent:
    settings = given(args, SETTINGS)
    agent = make_agent(args.algorithm or DEFAULT_ALGORITHM, settings, problem)
    refuse(unused(settings, agent), f"to {description(agent)}")
    return agent


def make_agent(name: str, settings: Mapping[str, Any], problem: Any) -> Agent:
    """An agent with those of the settings that it has, and the problem's defaults."""
    fields = attrs.fields_dict(ALGORITHMS[name])
    chosen: dict[str, Any] = {}
    if isinstance(problem, Maze) and problem.format == "wsf":
        # A setting that may be left out stays out: the lecture's Monte Carlo averages too.
        chosen = {x: LECTURE[x] for x in LECTURE if x in fields and fields[x].default is not None}
    chosen |= {x: settings[x] for x in fields if x in settings}
    if "learner" in fields:
        learner = settings.get("learner", DEFAULT_LEARNER)
        if learner not in _LEARNERS:
            raise ValueError(f"--learner must be one of {', '.join(_LEARNERS)}, not {learner}")
        rest = {x: settings[x] for x in settings if x not in fields}
        chosen["learner"] = make_agent(learner, rest, problem)
    if "behavior" in fields and (behavior := _behavior(settings)):
        chosen["behavior"] = behavior
    return ALGORITHMS[name](**chosen)


def _behavior(settings: Mapping[str, Any]) -> Any:
    """A policy's own setting implies that policy, unless another is named."""
    implied = (cls for name, cls in _POLICY_OF.items() if name in settings)
    behavior = settings.get("behavior") or next(implied, None)
    if not isinstance(behavior, type):
        return behavior
    return behavior(**{x: settings[x] for x in attrs.fields_dict(behavior) if x in settings})


def settings_of(agent: Agent) -> dict[str, Any]:
    """An agent's algorithm and settings, by the names of their flags."""
    settings = attrs.asdict(agent, recurse=False)  # type: ignore[arg-type]
    if "learner" in settings:
        learner = settings_of(settings["learner"])
        return learner | settings | {"algorithm": name_of(agent), "learner": learner["algorithm"]}
    policy = attrs.asdict(agent.base_learner.behavior, recurse=False)  # type: ignore[arg-type]
    return {"algorithm": name_of(agent), **policy, **settings}


def unused(settings: Mapping[str, Any], agent: Agent) -> list[str]:
    """The names of the settings that are not this agent's."""
    own = settings_of(agent)

    def agrees(name: str, value: Any) -> bool:
        return value is type(own[name]) or np.array_equal(own[name], value)

    return [name for name, x in settings.items() if name not in own or not agrees(name, x)]


def name_of(agent: Agent) -> str:
    return algorithm(type(agent).__name__)


def description(agent: Agent) -> str:
    """Such as "dynaq over doubleq with the behavior softmax:1"."""
    settings = settings_of(agent)
    over = f" over {settings['learner']}" if "learner" in settings else ""
    behavior = values.spelling(settings["behavior"])
    return f"{settings['algorithm']}{over} with the behavior {behavior}"
