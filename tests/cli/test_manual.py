import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "command_line.md"


def test_the_manuals_examples_run_in_order(rlcore, folder):
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    for line in "".join(blocks).splitlines():
        assert rlcore.text(line.removeprefix("rlcore ")), line
    written = {path.relative_to(folder).as_posix() for path in folder.rglob("*")}
    assert {"run.npz", "steps.csv", "steps.png", "pictures/worked-example.png"} <= written
    assert list(folder.glob("vectors/*.json"))
