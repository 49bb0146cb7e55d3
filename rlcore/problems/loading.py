"""Mazes from text, from files, and by the names of those that ship with the package."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import Any

from rlcore.problems.formats import FORMATS, format_name
from rlcore.problems.maps import MAX_TEXT, map_rows
from rlcore.problems.maze import Maze
from rlcore.problems.rules import make_rules
from rlcore.problems.text import PathLike, naming, read_text


def parse_maze(text: str, *, format: str = "wsf", **rules: Any) -> Maze:
    """A maze from its map. `format` is "wsf", "frozenlake", "pacman" or "movingai".

    The rules are `gamma`, `slip`, `step_reward`, `finish_reward`, `hole_reward`, `stay`,
    `swap_at_episode` or `swap_at_step`, `start` and `finish`: see `Rules`.

    >>> maze = parse_maze("S W\\nW F", gamma=0.9)
    >>> maze.state_labels
    ((0, 0), (0, 1), (1, 1), (1, 2))
    """
    format = format_name(format)
    checked_rules = make_rules(FORMATS[format].defaults, rules)
    return Maze(map_rows(text, format), format, checked_rules)


def load_maze(name_or_path: PathLike, *, format: str | None = None, **rules: Any) -> Maze:
    """A shipped maze by its name, or a maze from a file, whose extension gives its format.

    >>> load_maze("complex")
    Maze(21x43 wsf, 418 states, gamma=1.0)
    """
    shipped = shipped_mazes()
    path = Path(name_or_path)
    if isinstance(name_or_path, str) or not path.exists():
        path = shipped.get(os.fspath(name_or_path), path)
    if not path.exists():
        cause = f"No such file, nor one of the shipped mazes ({', '.join(shipped)})"
        raise FileNotFoundError(errno.ENOENT, cause, str(path))
    if format is None:
        by_extension = {known.extension: name for name, known in FORMATS.items()}
        format = by_extension.get(path.suffix.lower(), "wsf")
    with naming(name_or_path):
        return parse_maze(read_text(path, MAX_TEXT), format=format, **rules)


def shipped_mazes() -> dict[str, Path]:
    """Their files, by name. They lie inside the package once installed, and beside it before."""
    package = Path(__file__).parents[1]
    folder = package / "mazes" if (package / "mazes").is_dir() else package.parent / "mazes"
    return {path.stem: path for path in sorted(folder.glob("*.txt"))}
