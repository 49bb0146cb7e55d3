"""Law 2: a run saved in mid-episode and resumed elsewhere has the bits of an unbroken one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rlcore as rl
from tests.storage.examples import CASES, mid_episode, trained

RESUME = """
import sys
from pathlib import Path
import rlcore as rl

for path in Path(sys.argv[1]).glob("*.npz"):
    run = rl.load_run(path)
    rl.save_run(rl.advance(run, steps=400 - run.steps), path.with_suffix(".resumed"))
    rl.save_run(rl.reproduce(run), path.with_suffix(".reproduced"))
"""


@pytest.fixture(scope="module", params=["0", "1"], ids=["compiled", "no JIT"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resumed")
    for case in CASES:
        rl.save_run(mid_episode(case), folder / f"{case}.npz")
    environment = os.environ | {"NUMBA_DISABLE_JIT": request.param}
    command, root = [sys.executable, "-c", RESUME, folder], Path(rl.__file__).parents[1]
    subprocess.run(command, env=environment, cwd=root, check=True)
    return folder


@pytest.mark.parametrize("case", CASES)
def test_a_run_resumed_in_another_process_is_the_unbroken_run(folder, case):
    resumed, unbroken = rl.load_run(folder / f"{case}.resumed"), trained(case, 400)
    assert resumed == unbroken
    assert resumed.digest == unbroken.digest


@pytest.mark.parametrize("case", CASES)
def test_a_run_reproduced_in_another_process_is_the_same_file(folder, case):
    assert (folder / f"{case}.reproduced").read_bytes() == (folder / f"{case}.npz").read_bytes()
