import attrs
import pytest

import rlcore as rl
from rlcore.agents import AGENTS

LECTURE = {"alpha": 0.3, "initial_q": -30, "initial_noise": 0.5}


def agent_of(rlcore, flags):
    rlcore.text(f"train {flags} --steps 0 --save run.npz")
    return rl.load_run("run.npz").agent


@pytest.mark.parametrize(
    ("flags", "agent"),
    [
        ("", rl.DynaQ(rl.DoubleQ(**LECTURE), planning_steps=5)),
        ("--algorithm q", rl.QLearning(**LECTURE)),
        ("--algorithm Q-Learning --initial-q -1e2", rl.QLearning(**LECTURE | {"initial_q": -100})),
        ("--algorithm montecarlo", rl.MonteCarlo(initial_q=-30, initial_noise=0.5)),
        ("--algorithm montecarlo --alpha 0.3", rl.MonteCarlo(**LECTURE)),
        ("--algorithm nstepsarsa --n 2", rl.NStepSarsa(n=2, **LECTURE)),
        ("--learner sarsa --planning-steps 0", rl.DynaQ(rl.Sarsa(**LECTURE), 0)),
    ],
)
def test_on_a_wsf_maze_the_defaults_are_the_lectures(rlcore, flags, agent):
    assert agent_of(rlcore, f"--map room.txt {flags}") == agent


@pytest.mark.parametrize(
    ("flags", "learner"),
    [
        ("", rl.DoubleQ()),
        ("--epsilon 1/4", rl.DoubleQ(behavior=rl.EpsilonGreedy(0.25))),
        ("--epsilon linear:1,0,1e3", rl.DoubleQ(behavior=rl.EpsilonGreedy(rl.Linear(1, 0, 1000)))),
        ("--temperature 2", rl.DoubleQ(behavior=rl.Softmax(2))),
        ("--behavior softmax --temperature 2", rl.DoubleQ(behavior=rl.Softmax(2))),
        ("--behavior softmax:2", rl.DoubleQ(behavior=rl.Softmax(2))),
        ("--behavior greedy", rl.DoubleQ(behavior=rl.Greedy())),
        ("--alpha byvisits", rl.DoubleQ(alpha=rl.ByVisits())),
        ("--alpha exponential:1,0.1,50", rl.DoubleQ(alpha=rl.Exponential(1, 0.1, 50))),
        ("--learner expectedsarsa --target greedy", rl.ExpectedSarsa(target=rl.Greedy())),
    ],
)
def test_elsewhere_they_are_the_librarys(rlcore, flags, learner):
    assert agent_of(rlcore, f"--map lake.txt --format frozenlake {flags}") == rl.DynaQ(learner)


@pytest.mark.parametrize("cls", AGENTS.values())
def test_every_agent_has_a_name_and_a_flag_for_each_setting(rlcore, cls):
    name = cls.command or cls.__name__.lower()
    assert type(agent_of(rlcore, f"--map room.txt --algorithm {name}")) is cls
    flags = rlcore.text("train --help").split()
    assert {"--" + field.replace("_", "-") for field in attrs.fields_dict(cls)} <= set(flags)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--algorithm q --planning-steps 5", "--planning-steps does not apply to q"),
        ("--algorithm q --learner q", "--learner does not apply to q"),
        ("--target greedy", "--target does not apply to dynaq over doubleq"),
        ("--epsilon 0.1 --temperature 1", "--temperature does not apply"),
        ("--behavior greedy --epsilon 0.1", "--epsilon does not apply"),
        ("--behavior softmax:1 --temperature 3", "--temperature does not apply"),
        ("--learner montecarlo", "--learner must be one of"),
        ("--algorithm ppo", "no algorithm 'ppo': choose from"),
        ("--alpha 2", "alpha must be from 0 to 1, not 2"),
        ("--alpha nan", "'nan' is not a number"),
        ("--alpha 0,5", "'0,5' is not a number"),
        ("--alpha 1/0", "'1/0' is not a number"),
        ("--alpha linear:1", "write linear:START,END,STEPS"),
        ("--alpha linear:1,0,0", "steps must be"),
        ("--behavior 3", "'3' is not a policy"),
        ("--temperature 0", "temperature must be above 0"),
        ("--planning-steps 1.5", "must be an integer"),
        ("--plan 3", "unrecognized arguments: --plan"),
    ],
)
def test_a_wrong_flag_is_named(rlcore, flags, cause):
    assert cause in rlcore.error(f"train {flags}")
