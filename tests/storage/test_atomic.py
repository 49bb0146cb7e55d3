import errno
import os

import pytest

import rlcore as rl
from rlcore.storage.atomic import replacing
from tests.storage.examples import trained


@pytest.fixture
def run():
    return trained("QLearning-slippery", 10)


@pytest.mark.parametrize("name", ["run", "run.npz", "run.v1.bak", "é" * 127])
def test_a_run_goes_to_exactly_the_path_given(run, name, tmp_path):
    rl.save_run(run, str(tmp_path / name))
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(run, error, tmp_path, monkeypatch):
    def fail(_):
        raise error

    rl.save_run(run, tmp_path / "run")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(error)):
        rl.save_run(rl.advance(run, steps=5), tmp_path / "run")
    assert rl.load_run(tmp_path / "run") == run
    assert os.listdir(tmp_path) == ["run"]


def test_an_error_names_the_path_given(run, tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        rl.save_run(run, tmp_path / "nowhere" / "run")
    assert caught.value.filename == str(tmp_path / "nowhere" / "run")


def test_a_link_and_the_files_permissions_survive(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    with replacing(link) as new:
        new.write(b"new")
    assert (link.is_symlink(), file.read_bytes()) == (True, b"new")
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_only_a_plain_file_is_replaced(run, make, tmp_path):
    make(tmp_path / "special")
    with pytest.raises(ValueError, match=r"special.* not a file"):
        rl.save_run(run, tmp_path / "special")
