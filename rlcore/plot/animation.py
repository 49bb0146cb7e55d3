"""A GIF of values as they are learned."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from PIL import Image

from rlcore import checks
from rlcore.arrays import Array
from rlcore.plot import ground
from rlcore.plot.board import Board
from rlcore.plot.groups import named_runs
from rlcore.plot.heat_map import heat_of
from rlcore.plot.scale import add_colorbar, norm_for
from rlcore.plot.scene import scene_of
from rlcore.plot.style import SCALE, plain
from rlcore.problems.text import PathLike
from rlcore.storage.atomic import replacing
from rlcore.training import Run, advance, train

FRAMES, MOST_FRAMES, MOST_PANELS = 40, 500, 12
PANEL_INCHES, PANEL_BLOCKS = 5, 220
LAST_FRAME_MILLISECONDS = 2000


class Still(NamedTuple):
    """One panel of one frame."""

    caption: str
    ground: Array
    values: Array


class Film(NamedTuple):
    """One panel through time."""

    name: str
    board: Board
    stills: list[Still]
    legend: list[Any]


def animate(
    runs: Any,
    path: PathLike,
    *,
    every: int | None = None,
    view: str = "max",
    limits: tuple[float, float] | None = None,
    window: tuple[slice, slice] | None = None,
    fps: float = 5,
) -> Path:
    """Write a GIF of the heat maps that led up to these runs, side by side on one scale.

    Pass a Run, a list of them, runs by name, or a Comparison. Of several seeds, the first is
    shown. Each run is trained again from its key, which repeats it exactly. A frame is taken
    `every` so many episodes, or steps if a run stops mid-episode; by default about 40 in all.
    """
    path, fps = Path(path), checks.number("fps", fps, 0.1, 50)
    if path.suffix.lower() != ".gif":
        raise ValueError(f"the animation is a GIF, so its name must end in .gif, not {path.name!r}")
    shown = _shown(runs)
    unit = "steps" if any(run.position.length for run in shown.values()) else "episodes"
    marks = _marks(max(getattr(run, unit) for run in shown.values()), every, unit)
    films = [_film(name, _replay(run, unit, marks), view, window) for name, run in shown.items()]
    grids = [still.values for film in films for still in film.stills]
    ends = [extreme.reduce(grid, None) for grid in grids for extreme in (np.fmin, np.fmax)]
    first, *rest = _frames(films, norm_for(np.array(ends), limits), f"{view} Q")
    durations = [round(1000 / fps)] * len(rest) + [LAST_FRAME_MILLISECONDS]
    with replacing(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return path


def _shown(given: Any) -> dict[Any, Run]:
    """Of snapshots of one run, the last tells the whole story."""
    shown = {
        name: max((run for run in runs if run.key == runs[0].key), key=lambda run: run.steps)
        for name, runs in named_runs(given).items()
    }
    if len(shown) > MOST_PANELS:
        raise ValueError(f"{len(shown)} agents are past the limit of {MOST_PANELS} side by side")
    if not all(isinstance(run, Run) for run in shown.values()):
        raise TypeError("only a Run from rl.train can be played again, not one on a live env")
    return shown


def _marks(total: int, every: int | None, unit: str) -> list[int]:
    every = checks.optional_integer("every", every, 1) or max(1, -(-total // FRAMES))
    if total > every * MOST_FRAMES:
        least = -(-total // MOST_FRAMES)
        raise ValueError(
            f"{total:,} {unit} need every={least} or more: {MOST_FRAMES} frames at most"
        )
    return [*range(0, total, every), total]


def _replay(run: Run, unit: str, marks: Sequence[int]) -> Iterator[Run]:
    now = train(run.agent, run.problem, run.key, steps=0, max_episode_steps=run.max_episode_steps)
    for mark in marks:
        if unit == "steps":
            now = advance(now, steps=min(mark, run.steps) - now.steps)
        else:
            now = advance(now, episodes=mark - now.episodes, steps=run.steps - now.steps)
        yield now


def _film(name: Any, snapshots: Iterator[Run], view: str, window: Any) -> Film:
    stills: list[Still] = []
    legend: dict[object, Any] = {}
    for run in snapshots:
        scene = scene_of(run, None, None, window)
        board = attrs.evolve(scene.board, most_blocks=PANEL_BLOCKS)
        heat, kinds = heat_of(scene, view)
        caption = f"{run.episodes:,} episodes, {run.steps:,} steps"
        stills.append(Still(caption, ground.ground_pixels(board, kinds), board.means(heat)))
        legend |= {entry.get_label(): entry for entry in ground.kind_entries(scene, kinds)}
    return Film(plain(name), board, stills, list(legend.values()))


def _frames(films: Sequence[Film], norm: Normalize, label: str) -> Iterator[Image.Image]:
    """Axes, scales and legends are drawn once, since text is what takes the time."""
    figure, panels = _layout(films, norm, label)
    canvas: Any = FigureCanvasAgg(figure)
    for ax in panels:
        ax.title.set_alpha(0)
    canvas.draw()
    background, palette = canvas.copy_from_bbox(figure.bbox), _palette()
    for stills in zip(*(film.stills for film in films), strict=True):
        canvas.restore_region(background)
        for ax, film, still in zip(panels, films, stills, strict=True):
            ax.title.set(text=f"{film.name}\n{still.caption}", alpha=1)
            ax.images[0].set_data(still.ground)
            ax.images[1].set_data(still.values)
            for artist in *ax.images, *ax.collections, *ax.lines, ax.title:
                ax.draw_artist(artist)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        yield picture.quantize(palette=palette, dither=Image.Dither.NONE)


def _layout(films: Sequence[Film], norm: Normalize, label: str) -> tuple[Figure, list[Axes]]:
    columns = len(films) if len(films) <= 3 else math.ceil(math.sqrt(len(films)))
    rows = -(-len(films) // columns)
    width, height = ground.figure_size(films[0].board, 0.45, PANEL_INCHES)
    figure = Figure((columns * width, rows * (height + 0.2)), dpi=90, layout="constrained")
    panels = []
    for i, (name, board, stills, legend) in enumerate(films):
        ax = ground.grid_axes(figure.add_subplot(rows, columns, i + 1), board)
        ax.set_title(f"{name}\n{stills[-1].caption}", size=11)
        ground.show(ax, board, stills[0].ground)
        image = ground.show(ax, board, stills[-1].values, cmap=SCALE, norm=norm)
        add_colorbar(ax, image, label)
        ground.add_legend(ax, legend + ground.mark_ends(ax, board))
        panels.append(ax)
    return figure, panels


def _palette() -> Image.Image:
    """A GIF has 256 colours. With the same ones in every frame, nothing flickers."""
    marks = to_rgba_array([*ground.KIND_COLORS, ground.START_COLOR])[:, :3]
    scale = SCALE(np.arange(SCALE.N))[:, :3]
    greys, shaded = np.linspace((0, 0, 0), (1, 1, 1), 32), scale[::6]
    colors = np.concatenate([marks, scale, greys, shaded * 0.7, shaded * 0.45])
    palette = Image.new("P", (1, 1))
    palette.putpalette((colors * 255).round().astype(np.uint8).tobytes())
    return palette
