import pytest

import rlcore as rl


@pytest.mark.parametrize(
    ("flags", "name", "rules"),
    [
        ("", "complex", {}),
        ("--gamma 0.9 --slip 1/5", "complex", {"gamma": 0.9, "slip": 0.2}),
        ("--map changing --swap-at-step 7", "changing", {"swap_at_step": 7}),
        ("--map door.txt --swap-at-episode 0", "door.txt", {"swap_at_episode": 0}),
        ("--map room.txt --start 1,0 --start '(1, 1)'", "room.txt", {"start": [(1, 0), (1, 1)]}),
        ("--map room.txt --finish 0,2", "room.txt", {"finish": (0, 2)}),
        ("--step-reward -2 --finish-reward 5", "complex", {"step_reward": -2, "finish_reward": 5}),
        (
            "--map lake.txt --format frozenlake --hole-reward -1",
            "lake.txt",
            {"format": "frozenlake", "hole_reward": -1},
        ),
    ],
)
def test_flags_are_a_mazes_rules(rlcore, flags, name, rules):
    rlcore.text(f"train {flags} --steps 0 --save run.npz")
    assert rl.load_run("run.npz").problem == rl.load_maze(name, **rules)


def test_several_starts_are_equally_likely(rlcore):
    # V(road) = 2 + V(road) / 4 = 8/3, and V(home) = -1 + V(road) / 2 = 1/3.
    facts = rlcore.json("solve --mdp model.csv --gamma 0.5 --start home --start road")
    assert facts["start_value"] == pytest.approx(1.5, abs=1e-6)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--map nowhere", "nowhere: No such file, nor one of the shipped mazes"),
        ("--map .", "Is a directory"),
        ("--map lake.txt", "lake.txt, line 1, column 3: unknown symbol 'H'"),
        ("--map lake.txt", "try --format frozenlake"),
        ("--map cut.txt", "pass --steps or --max-episode-steps"),
        ("--map room.txt --mdp model.csv", "not allowed with"),
        ("--map room.txt --swap-at-step 1", "no E or T cell"),
        ("--map room.txt --hole-reward 1", "--hole-reward does not apply"),
        ("--map room.txt --start 1", "write ROW,COLUMN"),
        ("--map room.txt --start 0,3", "must be on plain floor"),
        ("--gamma 2", "gamma must be from 0 to 1"),
        ("--mdp model.csv", "pass --gamma"),
        ("--mdp model.csv --gamma 1", "no start state: pass --start\n"),
        ("--mdp model.csv --gamma 1 --start moon", "no state has the label 'moon'"),
        ("--mdp model.csv --gamma 1 --slip 0", "--slip does not apply to --mdp"),
        ("--map 'a\nb\x1b[2J'", r"a\nb\x1b[2J: No such file"),
    ],
)
def test_a_wrong_problem_is_one_line(rlcore, flags, cause):
    assert cause in rlcore.error(f"train {flags}")


def test_a_missing_finish_is_asked_for_by_its_flag(rlcore, folder):
    (folder / "open.txt").write_text("S  ")
    assert rlcore.error("solve --map open.txt").endswith("or pass --finish ROW,COLUMN\n")
