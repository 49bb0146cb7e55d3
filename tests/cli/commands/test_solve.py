import pytest


@pytest.mark.parametrize("method", ["auto", "value-iteration", "policy-iteration"])
def test_the_lectures_maze(rlcore, method):
    facts = rlcore.json(f"solve --method {method}")
    assert facts["start_value"] == pytest.approx(-605 / 6)
    assert facts["error_bound"] <= 1e-6


def test_a_maze_is_drawn_as_arrows_for_its_phase(rlcore):
    assert rlcore.text("solve --map door.txt --phase before").startswith("↓█F\n→→↑\n")
    assert rlcore.text("solve --map door.txt --phase after").startswith("→→F\n↑█↑\n")
    assert rlcore.json("solve --map changing --phase after")["start_value"] == -26.5


def test_the_printed_bound_is_never_below_the_true_one(rlcore):
    line = "solve --map room.txt --slip 0.2 --gamma 0.9"
    printed = dict(row.rsplit(maxsplit=1) for row in rlcore.text(line).splitlines()[2:])
    facts = rlcore.json(line)
    assert float(printed["start value"]) == facts["start_value"]
    assert facts["error_bound"] <= float(printed["error bound"]) <= 1.1 * facts["error_bound"]


def test_a_dead_end_is_minus_infinity(rlcore):
    assert rlcore.json("solve --map cut.txt")["start_value"] == "-inf"
    assert rlcore.text("solve --map cut.txt").startswith("x█F\nstart value  -inf\n")


def test_a_horizon_or_sweeps_cut_the_look_ahead_short(rlcore):
    assert rlcore.json("solve --map room.txt --horizon 2")["start_value"] == -2
    assert rlcore.json("solve --map room.txt --sweeps 2")["start_value"] == -2


def test_a_model_needs_no_start(rlcore):
    facts = rlcore.json("solve --mdp model.csv --gamma 0.5 --states")
    assert facts["start_value"] is None
    assert facts["states"] == [
        {"state": "home", "value": pytest.approx(1 / 3, abs=1e-6), "action": "go"},
        {"state": "road", "value": pytest.approx(8 / 3, abs=1e-6), "action": "go"},
        {"state": "end", "value": 0, "action": None},
    ]


def test_escape_codes_in_labels_stay_text(rlcore, folder):
    model = folder / "model.csv"
    model.write_text(model.read_text().replace("home", "ho\x1b[2Jme"))
    for line in "solve", "play --steps 0 --start 'ho\x1b[2Jme'":
        out = rlcore.text(f"{line} --mdp model.csv --gamma 0.5")
        assert r"ho\x1b[2Jme" in out
        assert "\x1b" not in out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--map changing", "pass --phase before or --phase after"),
        ("--phase after", "--phase does not apply"),
        ("--method policy-iteration --tolerance 0.1", "--tolerance does not apply"),
        ("--method value-iteration --horizon 3", "--horizon does not apply"),
        ("--step-reward 1", "unbounded"),
        ("--alpha 0.1", "unrecognized arguments"),
    ],
)
def test_refusals(rlcore, flags, cause):
    assert cause in rlcore.error(f"solve {flags}")
