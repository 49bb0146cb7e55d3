import copy
import io
import json
import pickle
import re
import sys
import tracemalloc

import numpy as np
import pytest

import rlcore as rl
from rlcore.storage import archive
from tests.storage.examples import CASES, mid_episode
from tests.storage.forging import npy, opened, sealed


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bad.npz"


def saved(path, case="QLearning-slippery"):
    rl.save_run(mid_episode(case), path)
    return opened(path)


def assert_refused(path, cause=""):
    with pytest.raises(ValueError, match=f"^{re.escape(str(path))}: .*{cause}") as caught:
        rl.load_run(path)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 1000


def test_a_file_cut_short_anywhere(path):
    saved(path)
    whole = path.read_bytes()
    for size in range(4, len(whole), 7):
        path.write_bytes(whole[:size])
        assert_refused(path, "cut short")


def test_a_changed_byte_is_refused_unless_it_means_nothing(path):
    saved(path)
    whole, run = path.read_bytes(), rl.load_run(path)
    for i in range(0, len(whole), 5):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 1 << i % 8]) + whole[i + 1 :])
        try:
            assert rl.load_run(path) == run  # A member's date, for one.
        except ValueError:
            assert_refused(path)


@pytest.mark.parametrize("name", ["memory.table.q", "episode_returns", "settings"])
def test_a_file_edited_with_numpy(path, name):
    saved(path)
    with np.load(path) as file:
        arrays = dict(file)
    if name == "settings":
        arrays[name] = np.array(arrays[name].item().replace(b'"alpha": 0.1', b'"alpha": 0.2'))
    else:
        arrays[name].flat[0] += 1
    np.savez(path, **arrays)
    assert_refused(path, "altered")


@pytest.mark.parametrize(
    "write",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_text("S  F\n"),
        lambda path: path.write_bytes(pickle.dumps({"q": 1})),
        lambda path: path.write_bytes(npy(np.zeros(3))),
        lambda path: np.savez(path, q=np.zeros(3)),
        lambda path: np.savez(path, settings=np.zeros(3)),
        lambda path: np.savez(path, settings=b'{"version": 1}'),
        lambda path: np.savez(path, settings=b"[" * 10**5),
    ],
)
def test_a_file_that_is_no_run(path, write):
    write(path)
    assert_refused(path, "not a saved run")


def test_a_newer_format_is_told_from_an_altered_file(path):
    settings, _ = saved(path)
    np.savez_compressed(path, settings=json.dumps(settings | {"version": 2}).encode())
    assert_refused(path, "compressed")
    np.savez(path, settings=json.dumps(settings | {"version": 2}).encode())
    assert_refused(path, "version 2, which is newer")


class Trap:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return self.marker.touch, ()


def test_a_pickle_in_the_file_is_never_opened(path):
    settings, arrays = saved(path)
    marker = path.with_name("ran")
    sealed(path, settings, arrays | {"episode_returns": np.array([Trap(marker)])})
    assert_refused(path, "not plain numbers")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("this.s", "not part of rlcore"), ("rlcore.Future", "upgrade"), ("\x1b[2J\n" * 999, "x1b")],
    ids=["module", "newer agent", "escape codes"],
)
def test_a_class_is_never_imported(path, name, cause):
    settings, arrays = saved(path)
    settings["agent"]["class"] = name
    sealed(path, settings, arrays)
    assert_refused(path, cause)
    assert "this" not in sys.modules


@pytest.mark.parametrize(("count", "cause"), [(2**40, "past the limit"), (2**27, "its shape")])
def test_a_size_is_refused_before_it_is_allocated(path, count, cause):
    settings, arrays = saved(path)
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": (count,)}
    np.lib.format.write_array_header_1_0(header, fields)
    sealed(path, settings, arrays | {"episode_returns": header.getvalue()})
    tracemalloc.start()
    try:
        assert_refused(path, cause)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_what_could_not_be_loaded_is_not_saved(path, monkeypatch):
    saved(path)
    monkeypatch.setattr(archive, "MAX_BYTES", 100)
    assert_refused(path, "past the limit of 100")
    with pytest.raises(ValueError, match="past the limit of 100"):
        saved(path)


@pytest.mark.parametrize("case", CASES)
def test_every_integer_array_is_checked(path, case):
    """Each is an index, a link or a count, and none of these can be all ones in binary."""
    settings, arrays = saved(path, case)
    integers = [name for name, array in arrays.items() if array.dtype.kind in "iu" and array.size]
    assert integers
    for name in integers:
        sealed(path, settings, arrays | {name: ~np.zeros_like(arrays[name])})
        assert_refused(path, "not a valid run")


@pytest.mark.parametrize("case", ["elaborate-labelled", "Sarsa-slippery"])
def test_every_array_is_needed_in_its_own_shape_and_type(path, case):
    settings, arrays = saved(path, case)
    for name, array in arrays.items():
        others = {other: kept for other, kept in arrays.items() if other != name}
        for wrong in {}, {name: np.zeros((), array.dtype)}, {name: array.astype("S8")}:
            if not (name.startswith("agent.") and wrong):  # A setting may be a number.
                sealed(path, settings, others | wrong)
                assert_refused(path, "not a valid run")


@pytest.mark.parametrize(
    ("name", "where", "value", "cause"),
    [
        ("memory.learner.table.q", (0, 0, 0), np.nan, "finite"),
        ("memory.learner.table.q", (0, 0, 1), 0.0, "illegal"),
        ("memory.learner.table.clock", 0, 1, "has taken 1 steps"),
        ("memory.model.chains.count", (0, 1), 1, "illegal action"),
        ("memory.model.outcomes.next_state", 0, 5, "out of range"),
        ("problem.next_states", 0, 5, "next state 5"),
        ("problem.probabilities", 0, 0.4, "sum to 0.9"),
        ("problem.start", slice(None), [0, 0, 0, 0, 1], "terminal"),
        ("episode_lengths", 0, 0, "do not make up"),
    ],
)
def test_an_impossible_entry(path, name, where, value, cause):
    settings, arrays = saved(path, "elaborate-labelled")
    arrays[name][where] = value
    sealed(path, settings, arrays)
    assert_refused(path, cause)


def test_a_bool_that_is_neither(path):
    settings, arrays = saved(path, "Sarsa-slippery")
    arrays["memory.promise.valid"].view(np.uint8)[0] = 2
    sealed(path, settings, arrays)
    assert_refused(path, "neither 0 nor 1")


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("state", 14, "state must be from 0 to 13"),
        ("state", -1, "state must be from 0 to 13"),
        ("state", 13, "cannot stand in state 13"),  # The finish.
        ("length", 30, "length must be from 0 to 29"),
        ("length", 1, "do not make up"),
    ],
)
def test_an_impossible_position(path, field, value, cause):
    settings, arrays = saved(path)
    settings["position"]["episode"][field] = value
    sealed(path, settings, arrays)
    assert_refused(path, cause)


def test_labels_must_be_distinct(path):
    settings, arrays = saved(path, "elaborate-labelled")
    settings["problem"]["mdp"]["action_labels"] = ["go", "go"]
    sealed(path, settings, arrays)
    assert_refused(path, "same label")
    settings["problem"]["mdp"]["action_labels"] = {"array": "cells"}
    sealed(path, settings, arrays | {"cells": np.ones((2, 2), np.int32)})
    assert_refused(path, "not distinct cells")


def places(data, above=()):
    for name, item in data.items():
        yield (*above, name)
        if isinstance(item, dict):
            yield from places(item, (*above, name))


@pytest.mark.parametrize("case", ["elaborate-labelled", "QLearning-slippery"])
def test_nonsense_anywhere_in_the_settings(path, case):
    settings, arrays = saved(path, case)
    for *above, name in places(settings):
        for nonsense in [[{}]], {"x": 1}, "x\n":
            altered = holder = copy.deepcopy(settings)
            for step in above:
                holder = holder[step]
            holder[name] = nonsense
            sealed(path, altered, arrays)
            assert_refused(path)
