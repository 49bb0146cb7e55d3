import pytest
from PIL import Image

import rlcore as rl
from scripts import learn_maze


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bend.txt").write_text("S  \nWW \nF  \n")
    return tmp_path


def test_it_trains_draws_saves_and_walks_and_the_policy_can_be_loaded(folder, capsys):
    assert learn_maze.main(["--map", "bend.txt", "--episodes", "150"]) == 0
    printed, out = capsys.readouterr().out, folder / "out" / "bend-dynaq"
    agent = rl.DynaQ(rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5), planning_steps=5)
    run = rl.train(agent, rl.load_maze("bend.txt"), rl.key(0), episodes=150)
    assert rl.load_run(out / "policy.npz") == run
    assert f"episode 100: the last 10 took {run.episode_lengths[90:100].mean():.1f}" in printed
    assert "start (0, 0): value -5.00, right" in printed
    assert "after 6 steps" in printed
    pictures = ["steps.png", "values-00100.png", "values-00150.png", "values.gif"]
    assert sorted(path.name for path in out.iterdir()) == ["policy.npz", *pictures]
    with Image.open(out / "values.gif") as gif:
        assert gif.n_frames == 3

    assert learn_maze.main(["--policy", str(out / "policy.npz")]) == 0
    assert capsys.readouterr().out == printed[printed.index("start (0, 0)") :]
    with pytest.raises(SystemExit, match="2"):
        learn_maze.main(["--policy", str(out / "policy.npz"), "--map", "complex"])


@pytest.mark.parametrize("flag", ["--map", "--policy"])
def test_a_missing_file_is_one_line(flag, folder, capsys):
    with pytest.raises(SystemExit, match="2"):
        learn_maze.main([flag, "nowhere"])
    (line,) = capsys.readouterr().err.splitlines()
    assert "nowhere" in line
    assert not (folder / "out").exists()
