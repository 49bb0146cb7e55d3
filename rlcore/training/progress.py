"""A progress bar on request."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from rlcore.training.loop import Position


@contextlib.contextmanager
def progress_bar(
    name: str, start: Position, episodes: int | None, steps: int | None
) -> Iterator[Callable[[Position], None]]:
    """A function that shows a position on standard error, in episodes if they have a budget."""
    from tqdm import tqdm

    unit, total = ("step", steps) if episodes is None else ("episode", episodes)
    with tqdm(desc=name, total=total, unit=unit, unit_scale=episodes is None, miniters=0) as bar:

        def show(at: Position) -> None:
            if episodes is None:
                bar.update(at.steps - start.steps - bar.n)
            else:  # One episode can be long, so its steps show too.
                bar.set_postfix_str(f"{at.steps:,} steps", refresh=False)
                bar.update(at.episodes - start.episodes - bar.n)

        yield show
