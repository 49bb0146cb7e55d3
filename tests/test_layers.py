"""Imports point down the layers, and importing the package loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "rlcore"
LAYERS = [
    "__main__ cli plot gym",
    "__init__ protocol",
    "experiments storage testing",
    "training",
    "agents planning problems",
    "mdp transition policies targets",
    "random schedules",
    "jit arrays checks cores elementary encoding labels text",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
TOP_ONLY = {"matplotlib", "gymnasium", "dask", "distributed"}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("name", sorted(DEPTH.keys() - {"__init__"}))
def test_imports_point_down(name):
    for path in [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"{name}/**/*.py")]:
        tree = ast.parse(path.read_text("utf-8"))
        for module in imported(tree):
            package, part, *_ = [*module.split("."), "__init__"]
            if package == "rlcore":
                assert DEPTH.get(part, DEPTH["__init__"]) >= DEPTH[name], f"{path} imports {module}"
            assert DEPTH[name] == 0 or package not in TOP_ONLY, f"{path} imports {module}"
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        assert DEPTH[name] == 0 or "print" not in names, f"{path} prints"


def test_every_module_has_a_layer():
    assert {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    } == DEPTH.keys()


def test_importing_loads_nothing_heavy():
    program = "import sys, rlcore; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {*TOP_ONLY, "scipy.sparse", "hypothesis", "numba", "tqdm"} & set(loaded)
