"""Record a saved run for each case that has none: python -m tests.storage.record

Files that exist are never written again. They are how a later release shows that it opens them.
"""

from pathlib import Path

import rlcore as rl
from tests.storage.examples import CASES, mid_episode

RECORDED = Path(__file__).parent / "recorded"


def record_missing(folder):
    folder.mkdir(exist_ok=True)
    for case in CASES:
        if not (path := folder / f"{case}.npz").exists():
            rl.save_run(mid_episode(case), path)
            print(f"recorded {path}")


if __name__ == "__main__":
    record_missing(RECORDED)
