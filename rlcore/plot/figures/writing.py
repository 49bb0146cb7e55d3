"""The list of figures, and their files."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tqdm import tqdm

from rlcore import checks
from rlcore.plot.animation import animate
from rlcore.plot.figures import control, dyna, exact, lecture
from rlcore.problems.text import PathLike
from rlcore.storage.atomic import replacing

#: By name. Each takes `quick` and returns a figure, or the runs to animate.
FIGURES: dict[str, Callable[[bool], Any]] = {
    experiment.__name__.replace("_", "-"): experiment
    for experiment in (
        lecture.maze_values,
        lecture.maze_learning,
        lecture.maze_policy,
        lecture.steps_per_episode,
        lecture.value_error,
        lecture.changing_maze,
        lecture.shortcut_maze,
        exact.worked_example,
        exact.grid_3x4,
        dyna.figure_8_2,
        dyna.figure_8_4,
        dyna.figure_8_5,
        dyna.example_8_4,
        control.cliff_walking,
        control.maximization_bias,
        control.random_walk,
        control.racetrack,
    )
}


def write_figures(
    out: PathLike,
    *,
    only: str | Iterable[str] | None = None,
    quick: bool = False,
    progress: bool = False,
) -> list[Path]:
    """Run the experiments in `FIGURES`, or `only` those named, and write their pictures to `out`.

    `quick` uses fewer seeds and shorter runs, for a rough look.
    """
    names, quick = _names(only), checks.flag("quick", quick)
    Path(out).mkdir(parents=True, exist_ok=True)
    paths = []
    with tqdm(names, unit="figure", disable=not checks.flag("progress", progress)) as bar:
        for name in bar:
            bar.set_postfix_str(name)
            paths.append(_write(FIGURES[name](quick), Path(out, name)))
    return paths


def _names(only: str | Iterable[str] | None) -> list[str]:
    names = [only] if isinstance(only, str) else list(dict.fromkeys(only or FIGURES))
    for name in names:
        if name not in FIGURES:
            raise ValueError(f"no figure is called {name!r}: choose from {', '.join(FIGURES)}")
    return names


def _write(picture: Any, stem: Path) -> Path:
    if not isinstance(picture, Figure):
        return animate(picture, stem.with_suffix(".gif"))
    with replacing(path := stem.with_suffix(".png")) as file:
        picture.savefig(file, format="png", dpi=110, bbox_inches="tight")
    return path
