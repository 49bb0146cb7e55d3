"""The disk cache: shared, stale, or impossible to write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "rlcore"
# The compiled function that adds noise calls `uniform`, which stands in another file.
PROGRAM = """
import rlcore as rl
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    q = rl.init(rl.QLearning(initial_noise=1), rl.Spec({states}, 1, 1), rl.Key(5)).q
print(q[0, 0], bool(compiles.buffer))
"""


@pytest.fixture
def install(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "rlcore", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def launch(install, states=1, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
    command = [sys.executable, "-c", PROGRAM.format(states=states)]
    env = inherited | {"PYTHONPATH": str(install)} | variables
    return subprocess.Popen(command, cwd=install, env=env, stdout=subprocess.PIPE, text=True)


def outcome(process):
    value, compiled = process.communicate(timeout=300)[0].split()
    return float(value), compiled == "True"


def test_processes_share_a_cache_that_an_upgrade_makes_stale(install):
    expected, _ = outcome(launch(install, NUMBA_DISABLE_JIT="1"))
    at_once = [launch(install) for _ in range(2)]
    assert [outcome(process)[0] for process in at_once] == [expected] * 2
    assert outcome(launch(install, states=9)) == (expected, False)

    callee = install / "rlcore/random/draws.py"
    callee.write_text(callee.read_text("utf-8").replace("2.0**-53", "0.0"), "utf-8")
    assert outcome(launch(install)) == (-1.0, True)


def test_it_works_where_no_cache_can_be_written(install):
    """Permissions do not stop root, so a file stands wherever a folder would go."""
    for folder in {path.parent for path in install.rglob("*.py")}:
        (folder / "__pycache__").touch()
    nowhere = str(install / "rlcore/__pycache__/home")
    value, compiled = outcome(launch(install, HOME=nowhere, XDG_CACHE_HOME=nowhere))
    assert compiled
    assert value == outcome(launch(install, NUMBA_DISABLE_JIT="1"))[0]
