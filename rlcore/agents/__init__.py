"""Agents, each in its own file, and the pure calls on their states."""

from rlcore.agents import catalog
from rlcore.agents.base import Agent, Learner, OneStepLearner

#: Every agent of the catalog, by the name of its class.
AGENTS: dict[str, type[Agent]] = {
    name: cls for name, cls in vars(catalog).items() if isinstance(cls, type)
}
