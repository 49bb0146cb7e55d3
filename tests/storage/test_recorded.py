"""Files that earlier code recorded. They pin the format, and the runs' bits."""

import pytest

import rlcore as rl
from tests.storage.examples import CASES
from tests.storage.record import RECORDED, record_missing


def test_every_agent_in_the_catalog_has_a_recorded_run():
    missing = [case for case in CASES if not (RECORDED / f"{case}.npz").exists()]
    assert not missing, "add them with: python -m tests.storage.record"


@pytest.mark.parametrize("path", sorted(RECORDED.glob("*.npz")), ids=lambda path: path.stem)
def test_a_recorded_run_opens_reproduces_and_goes_on(path):
    run = rl.load_run(path)
    assert run.position.length > 0
    assert rl.reproduce(run) == run
    further = rl.advance(run, steps=200)
    assert rl.reproduce(further) == further


def test_recording_adds_what_is_missing_and_rewrites_nothing(tmp_path):
    first, *others = CASES
    for case in others:
        (tmp_path / f"{case}.npz").write_text("old")
    record_missing(tmp_path)
    assert rl.load_run(tmp_path / f"{first}.npz").agent == CASES[first][0]
    assert {(tmp_path / f"{case}.npz").read_text() for case in others} == {"old"}
