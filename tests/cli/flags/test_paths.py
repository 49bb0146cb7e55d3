import pytest

# Training on this would never end, so only a check that comes first can answer.
ENDLESS = "--map cut.txt --steps 1e15"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"train {ENDLESS} --save nowhere/run.npz", "cannot write nowhere/run.npz"),
        (f"train {ENDLESS} --save room.txt/run.npz", "cannot write"),
        (f"train {ENDLESS} --save .", "is a folder"),
        (f"train {ENDLESS} --save new/", "is a folder"),
        (f"train {ENDLESS} --save {'x' * 300}", "too long"),
        (f"train {ENDLESS} --save ./cut.txt", "--save and --map name the same file"),
        (f"compare {ENDLESS} --csv nowhere/a.csv", "cannot write"),
        (f"compare {ENDLESS} --plot a.doc", "must end in one of .png"),
        (f"compare {ENDLESS} --plot a.png --csv a.png", "name the same file"),
        ("figures --out room.txt", "cannot write room.txt"),
        ("vectors --out room.txt/deeper", "cannot write"),
    ],
)
def test_a_bad_path_is_found_before_the_work(rlcore, folder, line, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cause in rlcore.error(line)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
