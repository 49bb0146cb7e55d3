"""The named columns of a CSV file, however a spreadsheet or a person has laid it out."""

from __future__ import annotations

import csv
import io
import re
import reprlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rlcore.arrays import Ints
from rlcore.problems.text import fault, plain

T = TypeVar("T")

MAX_ROWS = 20_000_000
_DELIMITERS = ",;\t|"
_TITLE_LINES = 100  # The header is among this many lines that hold text.
# Whole lines, a few at a time, because StringIO takes four bytes for each character.
_PAGE = re.compile(r"(?s).{1,65536}[^\n]*\n?")
_BLOCK = 512  # Rows handled at a time: more would wake the garbage collector for each of them.


class Column(NamedTuple):
    """Row i holds `texts[codes[i]]`, so that a text that repeats need not be interpreted again."""

    name: str
    position: int
    texts: list[str]
    codes: Ints
    lines: Ints

    def parse(self, meaning: Callable[[str], T]) -> list[T]:
        """The meaning of each text. A ValueError says what is wrong with it."""
        values: list[T] = []
        try:
            for text in self.texts:
                values.append(meaning(text.strip()))
        except ValueError as error:
            raise self.fault(int((self.codes == len(values)).argmax()), str(error)) from None
        return values

    def fault(self, row: int, complaint: str) -> ValueError:
        text = reprlib.repr(self.texts[self.codes[row]].strip())
        return fault(int(self.lines[row]), f"{self.name} {text} {complaint}", self.position + 1)


class Sheet(NamedTuple):
    columns: dict[str, Column]
    header: list[str]  # Every column's name, in lower case and with underscores.
    header_line: int
    delimiter: str


def read_sheet(
    text: str, required: Sequence[str], optional: Sequence[str], numeric: Sequence[str]
) -> Sheet:
    """The columns with these names, without empty rows. Lines above the header are a title."""
    text = plain(text)
    if text.count("\n") > MAX_ROWS:
        raise ValueError(f"the file is past the limit of {MAX_ROWS:,} lines")
    stream = chain.from_iterable(io.StringIO(page[0]) for page in _PAGE.finditer(text))
    line, delimiter, header = _find_header(stream, required)
    positions = {name: header.index(name) for name in (*required, *optional) if name in header}
    for name in positions:
        if header.count(name) > 1:
            raise fault(line, f"there are two columns named {name}")
    lines = array("I")
    coders = {name: _Coder(forgetful=name in numeric) for name in positions}
    # Strictly, or a quotation mark left open would swallow the rows after it.
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = _rows(reader, len(header), line, lines)
    while block := list(islice(rows, _BLOCK)):
        cells = list(zip(*block, strict=True))
        for name, position in positions.items():
            coders[name].add(cells[position])
    if not lines:
        raise fault(line, "there are no rows under the header")
    columns = {
        name: Column(name, position, *coders[name].finish(), np.asarray(lines))
        for name, position in positions.items()
    }
    return Sheet(columns, header, line, delimiter)


class _Coder:
    """Numbers a column's texts. Measurements seldom repeat, so it need not remember them long."""

    def __init__(self, forgetful: bool) -> None:
        self._forgetful, self._codes = forgetful, array("I")
        self._forgotten: list[str] = []
        self._known: dict[str, int] = defaultdict(count().__next__)

    def add(self, cells: Sequence[str]) -> None:
        self._codes.fromlist(list(map(self._known.__getitem__, cells)))
        if self._forgetful and len(self._known) > _BLOCK:
            self._forgotten += self._known
            self._known.clear()

    def finish(self) -> tuple[list[str], Ints]:
        return [*self._forgotten, *self._known], np.asarray(self._codes)


def _find_header(stream: Iterator[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its line, the delimiter that it uses, and its names."""
    nearest, missing = 1, list(required)
    filled = ((number, line) for number, line in enumerate(stream, 1) if line.strip())
    for number, line in islice(filled, _TITLE_LINES):
        for delimiter in _DELIMITERS:
            names = _names(line, delimiter)
            absent = [name for name in required if name not in names]
            if not absent:
                return number, delimiter, names
            if len(absent) < len(missing):
                nearest, missing = number, absent
    if len(missing) == len(required):
        raise fault(1, f"expected a CSV header with the columns {', '.join(required)}")
    raise fault(nearest, f"the header has no column named {' or '.join(missing)}")


def _names(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    words = (re.sub("(?<=[a-z])(?=[A-Z])", " ", cell.strip()) for cell in cells)
    return [re.sub(r"[\s_-]+", "_", name).lower() for name in words]


def _rows(reader: Any, width: int, header_line: int, lines: array[int]) -> Iterator[list[str]]:
    """The rows that are not empty, all of one width. Each one's line is added to `lines`."""
    line = header_line + 1
    try:
        for row in reader:
            if len(row) == width and row[0].strip():
                lines.append(line)
                yield row
            elif "".join(row).strip():
                lines.append(line)
                yield _fitted(row, width, line)
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise fault(
            line, f"a quoted cell is left open, or has text after its end ({error})"
        ) from None


def _fitted(row: list[str], width: int, line: int) -> list[str]:
    if "".join(row[width:]).strip():
        raise fault(
            line,
            f"this row has {len(row)} cells, but the header has {width}: "
            "put quotes round any cell that holds the delimiter",
        )
    return row[:width] + [""] * (width - len(row))
