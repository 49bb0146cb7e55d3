"""Between a map's text, as people save it, and its rows of symbols."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from rlcore.arrays import Array
from rlcore.problems.formats import FORMATS
from rlcore.problems.text import fault, plain

Line: TypeAlias = tuple[int, str]  # Its number, from 1, and its text.

MAX_CELLS = 25_000_000
MAX_SIDE = 1_000_000
MAX_TEXT = 2 * MAX_CELLS  # Characters, which leaves room for line ends and padding.

_HEADER = re.compile(r"\s*type[ \t]+\w+\s", re.IGNORECASE)
_HEADER_LINES = ("type octile", "height N", "width N", "map")


def check_shape(height: int, width: int) -> None:
    if height * width > MAX_CELLS or max(height, width) > MAX_SIDE:
        raise ValueError(
            f"a map of {height:,} by {width:,} is past the limit of {MAX_CELLS:,} cells, "
            f"and {MAX_SIDE:,} to a side"
        )


def map_rows(text: str, format: str) -> tuple[str, ...]:
    """Rows of equal length, in the format's own symbols."""
    lines, alphabet = numbered_lines(text), FORMATS[format].alphabet
    if format != "movingai":
        return symbol_rows(lines, alphabet, lambda: _other_format(text, format), format == "wsf")
    lines = [line for line in lines if line[1].strip()]
    height, width = _declared_shape(lines, lambda: _other_format(text, format))
    rows = symbol_rows(lines[len(_HEADER_LINES) :], alphabet)
    if (len(rows), len(rows[0])) != (height, width):
        found = f"{len(rows)} by {len(rows[0])}"
        raise fault(lines[1][0], f"the header says {height} by {width}, but the map is {found}")
    return rows


def map_text(rows: Sequence[str], format: str) -> str:
    header = f"type octile\nheight {len(rows)}\nwidth {len(rows[0])}\nmap\n"
    return header * (format == "movingai") + "\n".join(rows) + "\n"


def symbol_codes(rows: Sequence[str]) -> Array:
    """(rows, columns) of ASCII codes."""
    return np.frombuffer("".join(rows).encode("ascii"), np.uint8).reshape(len(rows), -1)


def numbered_lines(text: str) -> list[Line]:
    text = plain(text)
    if len(text) > MAX_TEXT or text.count("\n") > 2 * MAX_SIDE:
        raise ValueError(
            f"the text is past the limit of {MAX_TEXT:,} characters and {2 * MAX_SIDE:,} lines"
        )
    return list(enumerate(text.split("\n"), 1))


def symbol_rows(
    lines: list[Line], alphabet: str, hint: Callable[[], str] = str, ragged: bool = False
) -> tuple[str, ...]:
    """Rows in the alphabet's letter case. If they may be `ragged`, an edge space is floor."""
    lines = _without_margins(lines) if ragged else [line for line in lines if line[1].strip()]
    if not lines:
        raise ValueError("the map is empty")
    texts = [text if ragged else text.strip() for _, text in lines]
    width = max(map(len, texts))
    check_shape(len(lines), width)
    unknown = re.compile(f"[^{re.escape(alphabet + alphabet.swapcase())}]")
    for (number, line), text in zip(lines, texts, strict=True):
        if found := unknown.search(text):
            advice = hint() or f" The symbols are {', '.join(map(repr, alphabet))}."
            column = line.index(text) + found.start() + 1
            raise fault(number, f"unknown symbol {found[0]!r}.{advice}", column)
    for (number, _), text in zip(lines, texts, strict=True):
        if not ragged and len(text) != len(texts[0]):
            cause = f"this row has {len(text)} cells, but the first has {len(texts[0])}"
            raise fault(number, cause, min(len(text), len(texts[0])) + 1)
    cases = str.maketrans(alphabet.swapcase(), alphabet)
    return tuple(text.translate(cases).ljust(width) for text in texts)


def _without_margins(lines: list[Line]) -> list[Line]:
    """Drop the blank lines at both ends. Spaces just as wide as the map are a row of floor."""
    width = max(len(text.rstrip()) for _, text in lines)
    if not width:
        return []
    floors = {" " * width, " " * max(len(text) for _, text in lines if text.strip())}
    rows = [i for i, (_, text) in enumerate(lines) if text.strip() or text in floors]
    lines = lines[rows[0] : rows[-1] + 1]
    filled = [text.rstrip().upper() for _, text in lines if text]
    walled = filled[0] == "W" * width and all(x[:1] == x[width - 1 :] == "W" for x in filled)
    return [_within_wall(*line) for line in lines] if walled else lines


def _within_wall(number: int, text: str) -> Line:
    """Spaces beyond an outer wall are stray, and an empty line through it is hardly floor."""
    if not text:
        raise fault(number, "an empty line cuts the outer wall: delete it, or fill it with spaces")
    return number, text.rstrip()


def _declared_shape(lines: list[Line], hint: Callable[[], str]) -> tuple[int, int]:
    """The height and width in a MovingAI header."""
    sizes: list[int] = []
    for i, expected in enumerate(_HEADER_LINES):
        number, text = lines[i] if i < len(lines) else (lines[-1][0] + 1 if lines else 1, "")
        pattern = expected.replace("N", "([0-9]{1,18})")
        if not (found := re.fullmatch(pattern, " ".join(text.lower().split()))):
            raise fault(number, f"expected {expected!r} in a MovingAI header.{hint()}", 1)
        sizes += map(int, found.groups())
    check_shape(*sizes)
    return sizes[0], sizes[1]


def _other_format(text: str, tried: str) -> str:
    """Advice that names a format whose symbols would fit, if there is one."""
    text = plain(text)
    if re.search("next.?state", text, re.IGNORECASE):
        return " This looks like a CSV model: try load_mdp, or --mdp."
    used = set("".join(map(str.strip, text.upper().split("\n"))))
    fits = [name for name, format in FORMATS.items() if used <= set(format.alphabet.upper())]
    fits = ["movingai"] if _HEADER.match(text) else [name for name in fits if name != "movingai"]
    for name in fits:
        if used and name != tried:
            return (
                f" This looks like a {FORMATS[name].title} map: "
                f"try format={name!r}, or --format {name}."
            )
    return ""
