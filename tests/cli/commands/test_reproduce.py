import attrs

import rlcore as rl


def test_a_saved_run_is_reproduced(rlcore):
    saved = rlcore.json("train --map room.txt --steps 50 --save run.npz")
    facts = rlcore.json("reproduce run.npz")
    assert facts["agree"] is True
    assert facts["digest"] == facts["saved_digest"] == saved["digest"]
    assert rlcore.text("reproduce run.npz").endswith("The digests agree.\n")


def test_a_run_that_its_settings_do_not_give_has_status_1(rlcore):
    run = rl.train(rl.DoubleQ(), rl.load_maze("room.txt"), rl.key(0), steps=50)
    rl.save_run(attrs.evolve(run, key=rl.key(1)), "run.npz")
    status, out, _ = rlcore("reproduce run.npz")
    assert status == 1
    assert "The digests differ" in out


def test_a_file_that_is_cut_short_is_named(rlcore, folder):
    rlcore.text("train --steps 0 --save run.npz")
    (folder / "half.npz").write_bytes((folder / "run.npz").read_bytes()[:500])
    assert rlcore.error("reproduce half.npz").startswith("rlcore: half.npz: ")
