import pytest

import rlcore as rl

SETTINGS = "--map room.txt --epsilon 0.2 --planning-steps 2 --seed 3 --max-episode-steps 9"


@pytest.fixture
def saved(rlcore):
    """A run that stopped in its second episode, since each takes from 4 to 9 steps."""
    facts = rlcore.json(f"train {SETTINGS} --steps 10 --save run.npz")
    assert rl.load_run("run.npz").position.length > 0
    return facts


@pytest.mark.parametrize("budget", ["--episodes 20", "--steps 50", "--episodes 20 --steps 50", ""])
@pytest.mark.parametrize("repeated", ["", SETTINGS])
@pytest.mark.usefixtures("saved")
def test_a_resumed_run_has_the_bits_of_a_whole_one(rlcore, budget, repeated):
    whole = rlcore.json(f"train {SETTINGS} {budget}")
    assert rlcore.json(f"train {repeated} --resume run.npz --save run.npz {budget}") == whole
    assert rl.load_run("run.npz").digest == whole["digest"]


def test_a_policy_is_read_and_not_trained(rlcore, saved):
    assert rlcore.json("train --policy run.npz") == saved
    assert rlcore.json(f"train {SETTINGS} --algorithm dynaq --policy run.npz") == saved


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--policy run.npz --map complex", "another maze"),
        ("--policy run.npz --map room.txt --slip 0.1", "other rules"),
        ("--policy run.npz --episodes 5", "--episodes does not apply with --policy"),
        ("--policy run.npz --save copy.npz", "--save does not apply with --policy"),
        ("--policy run.npz --resume run.npz", "not allowed with"),
        ("--policy room.txt", "room.txt: not a saved run"),
        ("--policy gone.npz", "gone.npz: No such file"),
        ("--resume run.npz --algorithm q", "not trained with this --algorithm"),
        ("--resume run.npz --epsilon 0.1", "not trained with this --epsilon"),
        ("--resume run.npz --behavior softmax", "not trained with this --behavior"),
        ("--resume run.npz --behavior epsilongreedy:0.1", "not trained with this --behavior"),
        ("--resume run.npz --seed 0", "not trained with this --seed"),
        ("--resume run.npz --max-episode-steps 8", "not trained with this --max-episode-steps"),
        ("--resume run.npz --steps 9", "already has 10 steps"),
        ("--resume run.npz --episodes 1", "a budget counts from the run's beginning"),
        ("--episodes -1", "not a whole number"),
        ("--steps 2.5", "not a whole number"),
        (f"--seed {2**64}", "seed must be from 0"),
    ],
)
@pytest.mark.usefixtures("saved")
def test_flags_may_not_contradict_the_run(rlcore, flags, cause):
    assert cause in rlcore.error(f"train {flags}")


def test_a_seed_keeps_all_of_its_bits(rlcore):
    rlcore.text(f"train --steps 0 --seed {2**64 - 1} --save run.npz")
    assert rl.load_run("run.npz").key == rl.key(2**64 - 1)
