import json
import subprocess
import sys

import pytest

from rlcore.testing.vectors import write_vectors
from tests.testing import port


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    def read(path):
        text = path.read_text(encoding="ascii")
        assert "Infinity" not in text
        return json.loads(text.replace('"-inf"', "-Infinity"))["cases"]

    paths = write_vectors(tmp_path_factory.mktemp("vectors") / "new" / "folder")
    return {path.name: read(path) for path in paths}


def test_the_port_reproduces_the_keys(cases):
    assert len(cases["keys.json"]) == 15
    for case in cases["keys.json"]:
        assert {"seed": case["seed"], **port.key_outputs(case)} == case


def test_the_port_reproduces_the_updates(cases):
    assert len({case["agent"]["class"] for case in cases["updates.json"]}) == 5
    for case in cases["updates.json"]:
        assert port.update_outputs(case | {"after": None})["after"] == case["after"]


def test_the_port_reproduces_the_runs(cases):
    assert len({case["agent"]["class"] for case in cases["runs.json"]}) == 7
    for case in cases["runs.json"]:
        asked = [{"steps": result["steps"]} for result in case["results"]]
        assert port.run_outputs(case | {"results": asked})["results"] == case["results"]


def test_a_file_in_place_of_the_folder_is_refused_and_kept(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(FileExistsError):
        write_vectors(tmp_path / "out")
    assert (tmp_path / "out").read_text() == "mine"


def test_a_script_needs_no_hypothesis_and_leaves_no_file(tmp_path, pytestconfig):
    script = f"""
import sys
sys.path.insert(0, {str(pytestconfig.rootpath)!r})
sys.modules["hypothesis"] = sys.modules["pytest"] = None
import runpy, rlcore.testing.vectors
runpy.run_path(sys.path[0] + "/scripts/check_homework.py", run_name="__main__")
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "truncation for termination" in output
    assert not list(tmp_path.iterdir())
