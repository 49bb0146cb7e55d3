"""Every agent of the catalog, and the hand loop that defines a run."""

import attrs
import pytest
from hypothesis import strategies as st

import rlcore as rl
from rlcore.agents import AGENTS, Learner, OneStepLearner

LECTURE = {"alpha": 0.3, "initial_q": -30, "initial_noise": 0.5}
ONE_STEP = [cls for cls in AGENTS.values() if issubclass(cls, OneStepLearner)]
LISTED = [cls() if issubclass(cls, Learner) else cls(rl.DoubleQ()) for cls in AGENTS.values()]
COMBINATIONS = [
    *(rl.DynaQ(cls(), planning_steps=2) for cls in ONE_STEP if cls is not rl.DoubleQ),
    rl.ExpectedSarsa(
        alpha=rl.ByVisits(0.7),
        behavior=rl.Softmax(0.5),
        target=rl.EpsilonGreedy(rl.ByVisits()),
    ),
    rl.DoubleQ(alpha=rl.Linear(1, 0.1, 20), behavior=rl.EpsilonGreedy(rl.Exponential(1, 0, 9))),
]


def name_of(agent):
    learner = agent.base_learner
    name = type(agent).__name__ + ("" if learner is agent else f"-{type(learner).__name__}")
    return name + ("" if learner.alpha == type(learner)().alpha else "-other")


def each(agents):
    return pytest.mark.parametrize("agent", agents, ids=name_of)


def with_settings(agent, **settings):
    if agent.base_learner is agent:
        return attrs.evolve(agent, **settings)
    return attrs.evolve(agent, learner=attrs.evolve(agent.learner, **settings))


def variations(agent):
    """The agent with other numbers. Their kinds stay, so that nothing is compiled again."""
    numbers = {
        "initial_q": st.sampled_from([0.0, -3.0, 2.5]),
        "initial_noise": st.sampled_from([0.0, 0.5]),
    }
    if isinstance(agent.base_learner.alpha, float):
        numbers["alpha"] = st.sampled_from([0.1, 0.5, 1.0])
        numbers["behavior"] = st.sampled_from([0.0, 0.3, 1.0]).map(rl.EpsilonGreedy)
    return st.fixed_dictionaries(numbers).map(lambda settings: with_settings(agent, **settings))


def hand_loop(agent, problem, key, steps, max_episode_steps=None):
    """Yields (state, transition, learn key, next agent state) for each step."""
    init_key, reset_key, step_key = rl.split(key, 3)
    agent_state, episode, length = rl.init(agent, problem, init_key), 0, 0
    for t in range(steps):
        mdp = problem.mdp_at(episode=episode, step=t)
        if length == 0:
            s = rl.reset(mdp, rl.fold_in(reset_key, episode))
        act_key, world_key, learn_key = rl.split(rl.fold_in(step_key, t), 3)
        transition = rl.step(mdp, s, rl.act(agent_state, s, act_key), world_key)
        s, length = transition.next_state, length + 1
        if length == max_episode_steps:
            transition = attrs.evolve(transition, truncated=True)
        before, agent_state = agent_state, rl.update(agent_state, transition, learn_key)
        yield before, transition, learn_key, agent_state
        if transition.done:
            episode, length = episode + 1, 0


def after(agent, world, transitions, seed=0):
    """The agent's state once it has been updated with these."""
    agent_state = rl.init(agent, world, rl.key(seed))
    for i, transition in enumerate(transitions):
        agent_state = rl.update(agent_state, transition, rl.fold_in(rl.key(seed), i))
    return agent_state
